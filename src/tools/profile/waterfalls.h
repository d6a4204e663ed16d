#pragma once

#include <vector>

#include "tools/profile/listing.h"

namespace lockstep::profile {

/// Indices of instructions.
struct Waterfall {
  uint32_t head = 0;    ///< The v_readfirstlane that starts a trip.
  uint32_t repeat = 0;  ///< The branch back to it.
};

std::vector<Waterfall> findWaterfalls(const Listing& listing);

}  // namespace lockstep::profile
