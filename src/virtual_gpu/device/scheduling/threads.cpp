#include "virtual_gpu/device/scheduling/threads.h"

#include <pthread.h>

#include <csignal>

namespace lockstep::device {
namespace {

/// A new thread inherits its creator's signal mask.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t blocked;
    ::sigfillset(&blocked);
    for (const int fault : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGPROF}) {
      ::sigdelset(&blocked, fault);
    }
    ::pthread_sigmask(SIG_BLOCK, &blocked, &saved_);
  }
  ~BlockedSignals() { ::pthread_sigmask(SIG_SETMASK, &saved_, nullptr); }

 private:
  sigset_t saved_{};
};

}  // namespace

std::jthread startThread(const char* name, std::function<void()> body) {
  return startThread(name, [body = std::move(body)](const std::stop_token&) { body(); });
}

std::jthread startThread(const char* name, std::function<void(const std::stop_token&)> body) {
  const BlockedSignals blocked;
  return std::jthread([name, body = std::move(body)](const std::stop_token& ending) {
    ::pthread_setname_np(::pthread_self(), name);
    body(ending);
  });
}

}  // namespace lockstep::device
