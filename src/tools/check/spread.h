#pragma once

#include <array>

#include "support/bits.h"
#include "virtual_gpu/engine/launch.h"
#include "virtual_gpu/engine/row.h"

namespace lockstep::check {

using LaneAddresses = std::array<uint64_t, 64>;

/// How the addresses of a wave's active lanes lie. Most accesses are one or two runs of bytes, and
/// can then be checked as such.
struct Spread {
  uint64_t lowest = 0;
  uint64_t highest = 0;
  uint64_t follows = 0;  ///< The lanes that start where the lane before them ends.
  uint64_t repeats = 0;  ///< Those that have its address.
  uint32_t lowBits = 0;  ///< Of all addresses, joined by or.

  /// For some `lanes`, each of which accesses `bytes`.
  void find(const LaneAddresses& addresses, uint64_t lanes, unsigned bytes);
  /// The same from an operand, which it also copies.
  void read(const engine::Row& row, uint64_t lanes, unsigned bytes, LaneAddresses& addresses);
  bool isUniform() const { return lowest == highest; }

  /// Calls `visit` with the first lane and the number of lanes of each run that starts in `starts`.
  template <class Visit>
  [[gnu::always_inline]] void forEachRun(uint64_t starts, Visit visit) const {
    for (starts &= ~follows; starts != 0; starts &= starts - 1) {
      const unsigned lane = std::countr_zero(starts);
      visit(lane, 1 + std::countr_one(follows >> lane >> 1));
    }
  }

  /// Of an access's `lanes`, those that start a run with bytes of its own.
  uint64_t distinctStarts(uint64_t lanes) const {
    return lanes & ~follows & ~(repeats & ~(follows >> 1));
  }
};

/// Whether all these lanes' addresses lie in the range, and are multiples of `alignment`.
bool areAlignedWithin(const uint64_t* addresses, uint64_t lanes, const engine::Range& range,
                      unsigned alignment);

}  // namespace lockstep::check
