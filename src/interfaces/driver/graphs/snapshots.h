// What an executable keeps of its graph, and the rules for changing that.
#pragma once

#include "interfaces/driver/graphs/graphs.h"

namespace lockstep::driver {

/// A copy of a graph and its nodes' bodies, as they were at one moment.
struct Snapshot {
  struct Node {
    CUgraphNode handle = nullptr;  ///< The node may be gone.
    Operation operation;
    std::vector<size_t> after = {};
    std::vector<Snapshot> bodies = {};
    bool enabled = true;
  };

  std::vector<Node> nodes;
  std::vector<size_t> order;  ///< It respects the edges.
  GraphResources resources;
};

/// Why a graph cannot be instantiated.
struct InvalidGraph : ApiError {
  CUgraphInstantiateResult reason;
  CUgraphNode node;
};

Snapshot snapshotOf(const Graph& graph);

/// Whether an executable may run `replacement` in the place of `operation`.
CUgraphExecUpdateResult judgeUpdate(const Operation& operation, const Operation& replacement);

/// Gives `snapshot` the operations of `changed`, or on failure none of them.
CUgraphExecUpdateResultInfo update(Snapshot& snapshot, const Snapshot& changed);

}  // namespace lockstep::driver
