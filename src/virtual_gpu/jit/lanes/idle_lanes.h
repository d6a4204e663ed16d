#pragma once

#include "virtual_gpu/jit/lanes/lane_needs.h"

namespace lockstep::jit {

/// A wave drags its idle lanes through the code that the others need. This proves that it makes no
/// difference to a lane if it skips that code, and that lanes without a thread do nothing.
bool idleLanesCanSkip(const Graph& graph, const MaskFacts& facts, const LaneNeeds& needs);

}  // namespace lockstep::jit
