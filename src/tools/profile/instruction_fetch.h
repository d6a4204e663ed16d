#pragma once

#include "tools/profile/access_meter.h"

namespace lockstep::profile {

/// Takes the code that one launch runs through the instruction cache, if the GPU's is modelled.
/// Each instruction is one access, so only the misses are tallied.
class InstructionFetch {
 public:
  InstructionFetch(const Plan& plan, const Hardware& gpu, MemorySystem& caches,
                   AddressMap& addresses, Tally& tally);

  [[gnu::always_inline]] void run(uint32_t stretch, const Placement& placement) {
    if ((resident_[stretch] >> placement.route[kInstructionCache] % 64 & 1) == 0) {
      fetch(stretch, placement);
    }
  }

 private:
  void fetch(uint32_t stretch, const Placement& placement);

  const Plan& plan_;
  MemorySystem& caches_;
  Tally& tally_;
  uint64_t firstLine_ = 0;
  uint32_t modelLine_ = 0;
  bool neverEvicts_ = false;
  std::vector<uint64_t> resident_;  ///< By stretch: the caches that are sure to hold it.
};

}  // namespace lockstep::profile
