// Shared memory has 32 banks of 4-byte words, and each gives one word in a pass.
#pragma once

#include <cstdint>
#include <vector>

#include "tools/profile/simd.h"

namespace lockstep::profile {

/// The lanes that go through the banks together: as many as could be served in one pass.
constexpr unsigned lanesPerGroup(unsigned bytesPerLane) {
  return bytesPerLane <= 4 ? 32 : bytesPerLane <= 8 ? 16 : 8;
}

struct BankUse {
  uint32_t passes = 0;
  uint32_t conflicts = 0;  ///< Passes beyond each group's first.
  uint32_t worstGroup = 0;
  uint32_t repeats = 0;  ///< Lanes whose first word a lower lane of their group touches too.
};

class Banks {
 public:
  /// `addresses` has one for each lane.
  LOCKSTEP_EACH_SIMD_LEVEL BankUse measure(const uint32_t* addresses, uint64_t lanes,
                                           unsigned bytesPerLane);

 private:
  /// More than any GPU's shared memory has.
  static constexpr uint32_t kWords = 1 << 16;

  std::vector<uint16_t> lastGroup_ =
      std::vector<uint16_t>(kWords);  ///< The latest to touch a word.
  uint16_t group_ = 0;
};

}  // namespace lockstep::profile
