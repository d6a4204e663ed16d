#pragma once

#include <functional>
#include <string>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

std::string_view nameOf(Op op);

/// For reading and for tests. Nodes are numbered in their order; `comment` may describe each.
std::string toText(const Graph& graph, const std::function<std::string(NodeId)>& comment = {});

}  // namespace lockstep::jit
