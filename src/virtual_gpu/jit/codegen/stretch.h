// A stretch is a run of a block's nodes whose span checks can all be made before it starts. It is
// generated twice: without any test for when they pass, and with every access out of line.
#pragma once

#include "virtual_gpu/jit/codegen/access_plan.h"

namespace lockstep::jit {

struct Stretch {
  size_t end = 0;              ///< Its position in the block's body.
  std::vector<NodeId> ahead;   ///< The nodes that compute its addresses and masks, which go first.
  std::vector<NodeId> rest;    ///< The others.
  std::vector<size_t> checks;  ///< Those that its accesses need.
};

/// `begin` is the position of an access that has a span check.
Stretch findStretch(const Graph& graph, const Block& block, const BlockPlan& plan, size_t begin);

}  // namespace lockstep::jit
