#pragma once

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// From a graph under Divergence::ByMask that still has its merges, a flat kernel that does the
/// same under Divergence::ByBranch. Masks become a b1 in each lane, and a jump over code that no
/// lane needs becomes each lane's own branch. Nothing unless that is proved to make no difference.
std::optional<ir::Function> recoverBranches(const Graph& graph);

}  // namespace lockstep::jit
