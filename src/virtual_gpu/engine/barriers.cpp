#include "virtual_gpu/engine/barriers.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace lockstep::engine {

void Barriers::reset(unsigned threads, unsigned lanesPerWave) {
  forEachBit(usedBarriers_, [&](unsigned index) {
    Barrier& barrier = barriers_[index];
    barrier.counted = barrier.arrivedWaves = 0;
    barrier.tally = {};
    barrier.seats.clear();
  });
  usedBarriers_ = 0;
  lanesPerWave_ = lanesPerWave;
  waves_ = divideRoundingUp(threads, lanesPerWave);
  liveWaves_ = lowBits(waves_);
  for (unsigned wave = 0; wave < waves_; ++wave) {
    live_[wave] = lowBits(std::min(lanesPerWave, threads - wave * lanesPerWave));
  }
}

void Barriers::arrive(unsigned wave, uint64_t lanes, uint32_t barrier, uint32_t threads,
                      uint64_t votes, bool waits) {
  usedBarriers_ |= 1U << barrier;
  barriers_[barrier].expected = threads;
  barriers_[barrier].seats.resize(waves_);
  Seat& seat = barriers_[barrier].seats[wave];
  seat.present |= lanes;
  seat.votes |= votes & lanes;
  if (waits) seat.waiting |= lanes;
  advance(barriers_[barrier], wave);
}

void Barriers::retire(unsigned wave, uint64_t lanes) {
  live_[wave] &= ~lanes;
  if (live_[wave] == 0) liveWaves_ &= ~(1U << wave);
  forEachBit(usedBarriers_, [&](unsigned index) { advance(barriers_[index], wave); });
}

/// Counts the wave if all its live lanes are present, and completes the barrier if that is due.
void Barriers::advance(Barrier& barrier, unsigned wave) {
  Seat& seat = barrier.seats[wave];
  if (seat.present != 0 && (live_[wave] & ~seat.present) == 0) {
    barrier.counted += lanesPerWave_;
    barrier.arrivedWaves |= 1U << wave;
    barrier.tally.threads += std::popcount(seat.present);
    barrier.tally.votes += std::popcount(seat.votes);
    seat.present = seat.votes = 0;
  }

  const bool countReached = barrier.expected != 0 && barrier.counted >= barrier.expected;
  const bool othersExited = (liveWaves_ & ~barrier.arrivedWaves) == 0 &&
                            (barrier.expected == 0 || liveWaves_ != lowBits(waves_));
  if (!countReached && !othersExited) return;
  forEachBit(barrier.arrivedWaves, [&](unsigned arrived) {
    barrier.seats[arrived].waiting &= barrier.seats[arrived].present;
    barrier.seats[arrived].outcome = barrier.tally;
  });
  barrier.counted = barrier.arrivedWaves = 0;
  barrier.tally = {};
}

}  // namespace lockstep::engine
