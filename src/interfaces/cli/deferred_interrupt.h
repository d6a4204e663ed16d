#pragma once

#include <csignal>

namespace lockstep::cli {

/// While it exists, Ctrl-C is noted instead of ending the process.
class DeferredInterrupt {
 public:
  DeferredInterrupt() {
    ::sigaction(SIGINT, nullptr, &previous_);
    if (previous_.sa_handler != SIG_IGN) ::signal(SIGINT, [](int) { noted = 1; });
  }
  ~DeferredInterrupt() { ::sigaction(SIGINT, &previous_, nullptr); }
  DeferredInterrupt(const DeferredInterrupt&) = delete;
  DeferredInterrupt& operator=(const DeferredInterrupt&) = delete;

  static bool hasCome() { return noted != 0; }

 private:
  static inline volatile std::sig_atomic_t noted = 0;
  struct sigaction previous_{};
};

}  // namespace lockstep::cli
