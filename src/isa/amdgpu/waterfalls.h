#pragma once

#include <vector>

#include "isa/amdgpu/reachable_code.h"

namespace lockstep::amdgpu {

/// A loop in which each trip serves the lanes that share the first one's value, and then switches
/// them off. These are addresses.
struct Waterfall {
  uint64_t header = 0;
  uint64_t head = 0;    ///< The v_readfirstlane that starts a trip.
  uint64_t retire = 0;  ///< What switches the served lanes off.
  uint64_t repeat = 0;  ///< The branch back to the header.
};

std::vector<Waterfall> findWaterfalls(const ReachableCode& code);

}  // namespace lockstep::amdgpu
