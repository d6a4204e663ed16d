#include "interfaces/cli/debug/subject.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <cstring>

#include "interfaces/cli/commands.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/tool_run.h"
#include "support/descendants.h"
#include "support/error.h"
#include "support/process.h"
#include "tools/debug/channel.h"

namespace lockstep::cli {

Subject::Subject(Arguments arguments, bool isChecked, Streams streams) {
  arguments.compile.forDebugger = !arguments.keepsCode;
  arguments.compile.forCheck = isChecked;
  // Ctrl-C is to pause a kernel, not to cancel it.
  if (!arguments.timeoutSeconds) arguments.stopRequests.clear();
  device::Settings settings = prepareForTool(arguments, "debug");
  if (isChecked) settings.tool = "debug+check";
  settings.records = findings().parent_path();
  std::filesystem::create_directories(findings());
  listener_ = debug::Channel::listenIn(settings.records);

  std::array<FileDescriptor, 2> writers;
  for (size_t index = 0; streams == Streams::Captured && index < 2; ++index) {
    std::array<int, 2> ends{};
    if (::pipe2(ends.data(), O_CLOEXEC) != 0) fail("cannot make a pipe: {}", std::strerror(errno));
    ::fcntl(ends[0], F_SETFL, O_NONBLOCK);
    outputs_[index] = FileDescriptor(ends[0]);
    writers[index] = FileDescriptor(ends[1]);
  }
  process_ = ::fork();
  if (process_ < 0) fail("cannot start a process: {}", std::strerror(errno));
  if (process_ != 0) return;

  ::prctl(PR_SET_PDEATHSIG, SIGKILL);
  ::signal(SIGINT, SIG_IGN);
  if (streams != Streams::Shared) ::dup2(::open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  if (streams == Streams::Captured) {
    ::dup2(writers[0].get(), STDOUT_FILENO);
    ::dup2(writers[1].get(), STDERR_FILENO);
  }
  const int status = reportingErrors([&] { return runIn(folder_.path(), arguments, settings); });
  std::fflush(stdout);
  ::_exit(status);
}

Subject::~Subject() {
  if (status()) return;
  const std::vector<pid_t> all = listDescendants();
  // It goes first, or it would report the others' end.
  ::kill(process_, SIGKILL);
  for (const pid_t process : all) ::kill(process, SIGKILL);
  ::waitpid(process_, nullptr, 0);
}

std::optional<int> Subject::status() {
  if (int raw = 0; !status_ && ::waitpid(process_, &raw, WNOHANG) == process_)
    status_ = ExitStatus::fromWait(raw).code;
  return status_;
}

}  // namespace lockstep::cli
