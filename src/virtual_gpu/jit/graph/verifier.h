#pragma once

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// Fails, naming the node, unless the graph is as graph.h describes it.
void verify(const Graph& graph);

}  // namespace lockstep::jit
