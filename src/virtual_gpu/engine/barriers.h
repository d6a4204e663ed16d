#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "ir/operation.h"

namespace lockstep::engine {

/// The barriers of one block, as ir::Opcode::Barrier defines them.
class Barriers {
 public:
  static constexpr unsigned kCount = ir::kBarriers;
  static constexpr unsigned kMaxWaves = 32;

  struct Tally {
    uint32_t votes = 0;
    uint32_t threads = 0;
  };

  /// Starts a block in which every thread is live.
  void reset(unsigned threads, unsigned lanesPerWave);

  uint64_t liveLanes(unsigned wave) const { return live_[wave]; }
  const uint64_t* liveLanes() const { return live_.data(); }

  /// A bit for each barrier at which lanes have arrived since the reset.
  uint32_t used() const { return usedBarriers_; }

  /// Whether the operands name a barrier, and a count that is whole waves.
  bool isValid(uint32_t barrier, uint32_t threads) const {
    return barrier < kCount && (threads & (lanesPerWave_ - 1)) == 0;
  }

  /// `votes` are the arriving lanes that vote true. If `waits`, ask released() until it answers.
  void arrive(unsigned wave, uint64_t lanes, uint32_t barrier, uint32_t threads, uint64_t votes,
              bool waits);

  /// Threads that have exited are not waited for, so this may complete a barrier.
  void retire(unsigned wave, uint64_t lanes);

  /// The outcome, once the barrier at which these lanes last arrived has completed.
  std::optional<Tally> released(unsigned wave, uint64_t lanes, uint32_t barrier) const {
    const Seat& seat = barriers_[barrier].seats[wave];
    return (seat.waiting & lanes) == 0 ? std::optional(seat.outcome) : std::nullopt;
  }

 private:
  /// One wave's part in one barrier.
  struct Seat {
    uint64_t present = 0;  ///< Lanes that have arrived, until the whole wave has.
    uint64_t votes = 0;
    uint64_t waiting = 0;
    Tally outcome;
  };

  struct Barrier {
    uint32_t expected = 0;
    uint32_t counted = 0;  ///< Threads, in whole waves.
    uint32_t arrivedWaves = 0;
    Tally tally;
    std::vector<Seat> seats;  ///< By wave, once it is used.
  };

  void advance(Barrier& barrier, unsigned wave);

  std::array<uint64_t, kMaxWaves> live_{};
  unsigned lanesPerWave_ = 0;
  unsigned waves_ = 0;
  uint32_t liveWaves_ = 0;
  uint32_t usedBarriers_ = 0;
  std::array<Barrier, kCount> barriers_{};
};

}  // namespace lockstep::engine
