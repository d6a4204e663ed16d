#include "tools/profile/banks.h"

#include <algorithm>
#include <array>
#include <utility>

#include "support/bits.h"

namespace lockstep::profile {

LOCKSTEP_EACH_SIMD_LEVEL BankUse Banks::measure(const uint32_t* addresses, uint64_t lanes,
                                                unsigned bytesPerLane) {
  constexpr unsigned kBanks = 32;
  const unsigned groupSize = lanesPerGroup(bytesPerLane);
  uint16_t* const lastGroup = lastGroup_.data();
  BankUse use;
  for (; lanes != 0; lanes >>= groupSize, addresses += groupSize) {
    if ((lanes & lowBits(groupSize)) == 0) continue;
    if (++group_ == 0) {
      std::ranges::fill(lastGroup_, 0);
      ++group_;
    }
    const uint16_t group = group_;
    std::array<uint32_t, kBanks> words{};
    uint32_t passes = 0;
    const auto touch = [&](uint32_t word) {
      const uint32_t isNew = std::exchange(lastGroup[word % kWords], group) != group ? 1 : 0;
      passes = std::max(passes, words[word % kBanks] += isNew);
      return isNew;
    };
    for (uint64_t left = lanes & lowBits(groupSize); left != 0; left &= left - 1) {
      const uint32_t address = addresses[std::countr_zero(left)];
      use.repeats += 1 - touch(address / 4);
      for (uint32_t more = 1; 4 * more < address % 4 + bytesPerLane; ++more) {
        touch(address / 4 + more);
      }
    }
    use.passes += passes;
    use.conflicts += passes - 1;
    use.worstGroup = std::max(use.worstGroup, passes);
  }
  return use;
}

}  // namespace lockstep::profile
