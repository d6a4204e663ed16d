#include "support/held_signals.h"

namespace lockstep {

HeldSignals::HeldSignals() {
  sigemptyset(&held_);
  sigaddset(&held_, SIGCHLD);
  for (const int signal : {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2}) {
    // What nohup has set to be ignored would arrive all the same if it were held.
    struct sigaction action{};
    ::sigaction(signal, nullptr, &action);
    if (action.sa_handler != SIG_IGN) sigaddset(&held_, signal);
  }
  ::pthread_sigmask(SIG_BLOCK, &held_, &previous_);
}

void HeldSignals::release() const { ::pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

std::optional<siginfo_t> HeldSignals::waitBriefly() const {
  // Another thread may take the SIGCHLD, so callers look at their child now and then regardless.
  constexpr timespec kPatience{.tv_sec = 0, .tv_nsec = 50'000'000};
  siginfo_t info{};
  const int signal = ::sigtimedwait(&held_, &info, &kPatience);
  return signal > 0 && signal != SIGCHLD ? std::optional(info) : std::nullopt;
}

std::optional<siginfo_t> HeldSignals::takePending() const {
  constexpr timespec kNoTime{};
  for (siginfo_t info{}; ::sigtimedwait(&held_, &info, &kNoTime) > 0;) {
    if (info.si_signo != SIGCHLD) return info;
  }
  return std::nullopt;
}

}  // namespace lockstep
