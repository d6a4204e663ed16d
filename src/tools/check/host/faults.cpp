#include "tools/check/host/faults.h"

#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <utility>

#include "virtual_gpu/host/host.h"

namespace lockstep::check {
namespace {

struct Handling {
  std::function<bool(const FaultHandler::Fault&)> handle;
  pid_t process = ::getpid();
};

// A signal handler has no other way to its state.
std::atomic<Handling*> handling = nullptr;
struct sigaction programsAction;

void passOn(int signal, siginfo_t* info, void* context) {
  // The program's handler may hand it back, having found ours in place before it.
  thread_local bool isPassedOn = false;
  const struct sigaction next = programsAction;
  if (isPassedOn || next.sa_handler == SIG_DFL || next.sa_handler == SIG_IGN) {
    std::ignore = std::signal(signal, SIG_DFL);
    // A fault comes again by itself, but not a signal that was sent.
    if (info->si_code <= 0) std::ignore = std::raise(signal);
    return;
  }
  if ((next.sa_flags & SA_RESETHAND) != 0) programsAction.sa_handler = SIG_DFL;
  isPassedOn = true;
  (next.sa_flags & SA_SIGINFO) != 0 ? next.sa_sigaction(signal, info, context)
                                    : next.sa_handler(signal);
  isPassedOn = false;
}

void onFault(int signal, siginfo_t* info, void* context) {
  const int error = errno;
  const Handling* current = handling;
  const bool isHandled =
      current != nullptr && info->si_code > 0 &&
      current->handle({reinterpret_cast<uint64_t>(info->si_addr), host::faultWrites(context),
                       host::faultingInstruction(context), ::getpid() != current->process});
  errno = error;
  if (!isHandled) passOn(signal, info, context);
}

bool isInPlace(struct sigaction& found) {
  ::sigaction(SIGSEGV, nullptr, &found);
  return found.sa_sigaction == onFault;
}

}  // namespace

FaultHandler::FaultHandler(std::function<bool(const Fault&)> handle) {
  // The first backtrace loads a library, which a handler must not do.
  HostStack::capture();
  handling = new Handling{std::move(handle)};
  keepInPlace();
}

FaultHandler::~FaultHandler() {
  if (struct sigaction found{}; isInPlace(found)) ::sigaction(SIGSEGV, &programsAction, nullptr);
  delete handling.exchange(nullptr);
}

bool FaultHandler::keepInPlace() {
  if (handling == nullptr) return false;
  struct sigaction found{};
  if (isInPlace(found)) return true;
  programsAction = found;
  // Not on an alternate stack: Rust's is too small to make a report on.
  struct sigaction ours{};
  ours.sa_sigaction = onFault;
  ours.sa_flags = SA_SIGINFO | SA_NODEFER;
  return ::sigaction(SIGSEGV, &ours, nullptr) == 0;
}

}  // namespace lockstep::check
