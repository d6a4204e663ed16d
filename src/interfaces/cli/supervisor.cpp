// Cleaning up from a signal handler would race with the threads that are still building, and could
// do nothing after a crash. So the work is done by a child, and the parent cleans up.
#include "interfaces/cli/supervisor.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <algorithm>
#include <chrono>
#include <csignal>
#include <cstring>
#include <thread>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "support/descendants.h"
#include "support/error.h"
#include "support/files.h"
#include "support/held_signals.h"
#include "support/process.h"
#include "support/stop_requests.h"

namespace lockstep::cli {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

/// For kernels to say where they stood, and then for the worker to write its report.
constexpr auto kTimeToReport = 10s;
constexpr auto kTimeToEnd = 1s;

/// False if `patience` ran out first.
bool await(Clock::duration patience, const std::function<bool()>& condition) {
  for (const auto deadline = Clock::now() + patience; !condition();) {
    if (Clock::now() >= deadline) return false;
    std::this_thread::sleep_for(10ms);
  }
  return true;
}

/// A shell may have started children before it became us, as for `2> >(tee log)`.
std::vector<pid_t> inheritedChildren() {
  siginfo_t info{};
  const bool any = ::waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0;
  return any ? listDescendants() : std::vector<pid_t>();
}

/// A file of ours would otherwise take the number of a closed stream, and receive what is printed.
/// Writing to the stand-in still fails.
void occupyClosedStreams() {
  for (const int stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (::fcntl(stream, F_GETFD) < 0) ::open("/dev/null", O_RDONLY);
  }
}

class Supervisor {
 public:
  const StopSender& requests() const { return requests_; }

  /// True in the worker.
  bool fork();
  int watch(std::optional<double> timeoutSeconds);

 private:
  bool workerHasEnded();
  void passOn(const siginfo_t& signal);
  void stopForTimeout(double seconds);
  void endOthers() const;
  int conclude();

  HeldSignals signals_;
  StopSender requests_;
  std::vector<pid_t> inherited_ = inheritedChildren();
  pid_t worker_ = 0;
  std::optional<ExitStatus> status_;
  int endingSignal_ = 0;
};

bool Supervisor::fork() {
  TemporaryFolder::shareWithChildren();
  // If it were ignored, nobody could learn how a child ended.
  ::signal(SIGCHLD, SIG_DFL);
  // Orphans become our children, and so can still be found.
  ::prctl(PR_SET_CHILD_SUBREAPER, 1);
  worker_ = ::fork();
  if (worker_ < 0) fail("cannot start a process: {}", std::strerror(errno));
  if (worker_ != 0) return false;
  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  // A write past `ulimit -f` then fails as on a full disk. Unlike SIG_IGN, it ends with an exec.
  ::signal(SIGXFSZ, [](int) {});
  signals_.release();
  return true;
}

int Supervisor::watch(std::optional<double> timeoutSeconds) {
  const Clock::time_point start = Clock::now();
  while (!workerHasEnded()) {
    const std::chrono::duration<double> elapsed = Clock::now() - start;
    if (timeoutSeconds && elapsed.count() >= *timeoutSeconds) {
      stopForTimeout(*timeoutSeconds);
      return kTimedOut;
    }
    if (const std::optional<siginfo_t> signal = signals_.waitBriefly()) passOn(*signal);
  }
  return conclude();
}

bool Supervisor::workerHasEnded() {
  int status = 0;
  for (pid_t ended = 0; (ended = ::waitpid(-1, &status, WNOHANG)) > 0;) {
    if (ended == worker_) status_ = ExitStatus::fromWait(status);
  }
  return status_.has_value();
}

void Supervisor::passOn(const siginfo_t& signal) {
  if (signal.si_signo != SIGUSR1 && signal.si_signo != SIGUSR2) endingSignal_ = signal.si_signo;
  // Python, for one, only takes note of Ctrl-C, and goes on waiting for its kernel.
  if (signal.si_signo == SIGINT) requests_.send(StopRequest::Interrupt);
  if (!cameFromTerminal(signal)) ::kill(worker_, signal.si_signo);
}

void Supervisor::stopForTimeout(double seconds) {
  printMessage(fmt::format("error: timed out after {} s", seconds));
  requests_.send(StopRequest::Timeout);
  await(kTimeToReport, [&] { return requests_.isAlone(); });
  endOthers();
  if (!await(kTimeToReport, [&] { return workerHasEnded(); })) {
    ::kill(worker_, SIGKILL);
    ::waitpid(worker_, nullptr, 0);
  }
  endOthers();
  TemporaryFolder::removeLeftovers();
}

/// All but the worker.
void Supervisor::endOthers() const {
  for (const int signal : {SIGTERM, SIGKILL}) {
    std::vector<pid_t> signalled;
    const bool gone = await(kTimeToEnd, [&] {
      std::vector<pid_t> others = listDescendants(inherited_);
      std::erase(others, worker_);
      // What the worker starts from now on is for its report.
      if (!status_ && !signalled.empty()) {
        std::erase_if(others, [&](pid_t other) { return !std::ranges::count(signalled, other); });
      }
      for (const pid_t other : others) {
        if (std::ranges::count(signalled, other) != 0) continue;
        ::kill(other, signal);
        signalled.push_back(other);
      }
      return others.empty();
    });
    if (gone) return;
  }
}

int Supervisor::conclude() {
  // The terminal's signal may have ended the worker before we looked at ours.
  while (const std::optional<siginfo_t> signal = signals_.takePending()) {
    if (cameFromTerminal(*signal)) endingSignal_ = signal->si_signo;
  }
  if (endingSignal_ == 0 && status_->signal == 0) return status_->code;
  endOthers();
  TemporaryFolder::removeLeftovers();
  if (endingSignal_ != 0 && status_->code == 128 + endingSignal_) {
    // A shell leaves its loop only if the signal itself ended us.
    signals_.release();
    ::raise(endingSignal_);
  } else if (status_->signal != 0 && status_->signal != SIGPIPE) {
    printMessage(fmt::format("error: lockstep itself ended with {}{}", status_->describe(),
                             status_->signal == SIGKILL ? "; it may have run out of memory" : ""));
  }
  return status_->code;
}

}  // namespace

int supervise(const std::function<int(const std::string&)>& command,
              std::optional<double> timeoutSeconds) {
  occupyClosedStreams();
  Supervisor supervisor;
  return supervisor.fork() ? command(supervisor.requests().path())
                           : supervisor.watch(timeoutSeconds);
}

bool hasTimedOut(const std::string& stopRequests) {
  std::optional<StopListener> listener = StopListener::open(stopRequests);
  return listener && listener->poll() == StopRequest::Timeout;
}

}  // namespace lockstep::cli
