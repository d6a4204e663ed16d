#pragma once

#include <csignal>
#include <optional>

namespace lockstep {

/// Holds back, for its lifetime, the signals that are to be passed on to a child.
class HeldSignals {
 public:
  HeldSignals();
  ~HeldSignals() { release(); }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;

  void release() const;

  /// Gives none when a child may have ended, and after 50 ms.
  std::optional<siginfo_t> waitBriefly() const;
  std::optional<siginfo_t> takePending() const;

 private:
  sigset_t held_{}, previous_{};
};

/// Such a signal has reached our children too.
inline bool cameFromTerminal(const siginfo_t& signal) { return signal.si_code == SI_KERNEL; }

}  // namespace lockstep
