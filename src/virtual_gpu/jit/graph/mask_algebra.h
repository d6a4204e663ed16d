// Proves facts about lane masks that are built from And, Or, Xor, Not and phis. A "no" only means
// that no proof was found.
#pragma once

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

bool isSubset(const Graph& graph, NodeId part, NodeId whole);

bool areDisjoint(const Graph& graph, NodeId a, NodeId b);

/// A node that `id` is built from and that always equals it, or kNone.
NodeId findEqualPart(const Graph& graph, NodeId id);

}  // namespace lockstep::jit
