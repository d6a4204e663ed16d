#pragma once

#include <string>

#include "virtual_gpu/jit/analysis/analysis.h"

namespace lockstep::jit {

/// For people to read: a line for each node, with its pattern.
std::string toText(const Graph& graph, const Analysis& analysis);

}  // namespace lockstep::jit
