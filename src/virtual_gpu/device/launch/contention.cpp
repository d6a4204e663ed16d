#include "virtual_gpu/device/launch/contention.h"

#include <algorithm>

namespace lockstep::device {
namespace {

constexpr Clock::duration kTrial = std::chrono::milliseconds(1);
/// One worker that comes this close leaves the other cores to other work.
constexpr double kGoodEnough = 0.85;
constexpr unsigned kMostDoublings = 6;
/// Handing a block from one core to another costs about as much as a turn of this length.
constexpr Clock::duration kShortTurn = std::chrono::microseconds(15);

}  // namespace

void ContentionMeter::count(Clock::time_point start, Clock::time_point end, uint64_t blocks) {
  if (start < phaseStart_) return;
  time_ += end - start;
  blocks_ += blocks;
  if (end - start > kShortTurn) timeInLongTurns_ += end - start;
  const unsigned workers = isAlone_ ? 1 : workers_;
  if (blocks_ == 0 && time_ >= kTrial * workers) return judgeByTurns(end);
  const bool isTrial = isAlone_ != prefersAlone_;
  if (blocks_ == 0 || time_ < kTrial * workers * (isTrial ? 1 : 1 << agreements_)) return;
  blocksPerTick_[isAlone_ ? 1 : 0] =
      static_cast<double>(blocks_ * workers) / static_cast<double>(time_.count());
  // A trial of one worker would cost too much where blocks are long.
  const bool mayTry = isAlone_ || time_ / blocks_ < kTrial;
  if (isTrial) {
    const bool aloneWins = blocksPerTick_[1] >= kGoodEnough * blocksPerTick_[0];
    agreements_ = aloneWins == prefersAlone_ ? std::min(agreements_ + 2, kMostDoublings) : 2;
    isAlone_ = prefersAlone_ = aloneWins;
  } else if (mayTry) {
    isAlone_ = !isAlone_;
  }
  startPhase(end);
}

/// Blocks that wait for one another show no speed. If all their long turns would not keep half of
/// one worker busy, they are mostly being handed over.
void ContentionMeter::judgeByTurns(Clock::time_point now) {
  const Clock::duration elapsed = time_ / (isAlone_ ? 1 : workers_);
  isAlone_ = prefersAlone_ = 2 * timeInLongTurns_ < elapsed;
  startPhase(now);
}

void ContentionMeter::startPhase(Clock::time_point now) {
  phaseStart_ = now;
  time_ = timeInLongTurns_ = {};
  blocks_ = 0;
}

}  // namespace lockstep::device
