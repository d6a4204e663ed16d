#pragma once

#include <unordered_map>

#include "tools/profile/listing.h"

namespace lockstep::profile {

struct FloatResult {
  uint64_t exponent = 0;
  uint32_t placedAt = 0;  ///< The instruction whose source line it belongs to.
};

/// The operations whose results are tested for floating-point events.
using FloatResults = std::unordered_map<const ir::Operation*, FloatResult>;

FloatResults findFloatResults(const ir::Program& program, const Listing& listing);

}  // namespace lockstep::profile
