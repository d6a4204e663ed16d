#pragma once

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// An address as a node, or kNone, plus a constant.
std::pair<NodeId, int64_t> baseAndOffset(const Graph& graph, NodeId address);

/// Whether each trip of a loop adds a constant to the value.
bool advancesSteadily(const Graph& graph, NodeId id);

/// Whether it advances from trip to trip by a multiple of the grid's size, or by the block's or
/// more.
bool leapsOverOtherWaves(const Graph& graph, NodeId address, unsigned bytesPerLane);

}  // namespace lockstep::jit
