// Graphs. As in CUDA, one thread at a time may use a graph.
#pragma once

#include <span>

#include "driver/streams.h"

namespace lockstep::driver {

struct GraphNode {
  Graph* graph = nullptr;
  size_t index = 0;
  std::vector<CUgraphNode> after;
  Operation operation;
  CUgraphNode original = nullptr;  ///< If the graph is a clone.

  CUgraphNode handle() const { return decltype(Driver::nodes)::handleOf(*this); }
};

struct Graph {
  std::vector<std::shared_ptr<GraphNode>> nodes;
};

/// Fails unless they are all nodes of `graph`.
std::vector<CUgraphNode> nodesOf(const Graph& graph, const CUgraphNode* nodes, size_t count);

CUgraphNode addNode(Graph& graph, std::vector<CUgraphNode> after, Operation operation);
void destroyGraph(CUgraph graph);

/// Holds a clone of `child`, which is what runs when the parent is instantiated.
Operation childOperation(CUgraph child);

/// Puts `replacement` in the place of a node's operation in an executable graph.
void replaceIn(CUgraphExec executable, CUgraphNode node, const Operation& replacement);

}  // namespace lockstep::driver
