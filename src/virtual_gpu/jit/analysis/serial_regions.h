#pragma once

#include "virtual_gpu/jit/analysis/analysis.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {

/// The regions that would run faster one lane after another, in their order.
std::vector<Region> findSerialRegions(const Graph& graph, const Analysis& analysis);

}  // namespace lockstep::jit
