#pragma once

#include <array>

#include "virtual_gpu/device/scheduling/scheduler.h"

namespace lockstep::device {

/// Workers that fight over a few words can be slower together than one is alone. This tries both
/// ways from time to time, and keeps to the faster.
class ContentionMeter {
 public:
  explicit ContentionMeter(unsigned workers) : workers_(workers) {}

  bool wantsOneWorker() const { return isAlone_; }

  /// A turn in which so many blocks have finished.
  void count(Clock::time_point start, Clock::time_point end, uint64_t blocks);

 private:
  void judgeByTurns(Clock::time_point now);
  void startPhase(Clock::time_point now);

  unsigned workers_;
  bool isAlone_ = false;
  bool prefersAlone_ = false;
  unsigned agreements_ = 0;  ///< The trials in a row that have confirmed it.
  Clock::time_point phaseStart_{};
  Clock::duration time_{};
  Clock::duration timeInLongTurns_{};
  uint64_t blocks_ = 0;
  std::array<double, 2> blocksPerTick_{};  ///< Together, and alone.
};

}  // namespace lockstep::device
