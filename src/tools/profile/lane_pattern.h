#pragma once

#include <array>
#include <bit>
#include <cstring>

#include "tools/profile/simd.h"

namespace lockstep::profile {

/// The distances between the lanes' addresses in an instruction's latest run. They are usually the
/// same in its next one, and so is what follows from them.
template <class Address>
class LanePattern {
 public:
  /// `addresses` has one for each of the `width` lanes, of which some are active.
  [[gnu::always_inline]] bool matches(const Address* addresses, uint64_t lanes,
                                      unsigned width) const {
    if (lanes != lanes_) return false;
    const Address first = addresses[std::countr_zero(lanes)];
    uint64_t different = differences(addresses, first, 0);
    if (width > kHalf) different |= differences(addresses, first, kHalf) << kHalf;
    return (different & lanes) == 0;
  }

  [[gnu::always_inline]] void learn(const Address* addresses, uint64_t lanes, unsigned width) {
    lanes_ = lanes;
    const Address first = addresses[std::countr_zero(lanes)];
    for (unsigned start = 0; start < width; start += kHalf) {
      Half half;
      std::memcpy(&half, addresses + start, sizeof half);
      half -= first;
      std::memcpy(&distances_[start], &half, sizeof half);
    }
  }

 private:
  static constexpr unsigned kHalf = 32;
  using Half = Vector<Address, kHalf>;

  [[gnu::always_inline]] uint64_t differences(const Address* addresses, Address first,
                                              unsigned start) const {
    Half now;
    Half before;
    std::memcpy(&now, addresses + start, sizeof now);
    std::memcpy(&before, &distances_[start], sizeof before);
    return trueBits(now - first != before);
  }

  alignas(64) std::array<Address, 64> distances_{};
  uint64_t lanes_ = 0;
};

}  // namespace lockstep::profile
