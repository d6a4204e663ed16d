#pragma once

#include "jit/analysis/analysis.h"
#include "jit/graph/passes.h"

namespace lockstep::jit {

/// The regions that would run faster one lane after another, in their order.
std::vector<Region> findSerialRegions(const Graph& graph, const Analysis& analysis);

}  // namespace lockstep::jit
