#pragma once

#include <unordered_map>

#include "profile/listing.h"

namespace lockstep::profile {

/// The operations whose results are tested for floating-point events, with their exponent bits.
using FloatResults = std::unordered_map<const ir::Operation*, uint64_t>;

FloatResults findFloatResults(const ir::Program& program, const Listing& listing);

}  // namespace lockstep::profile
