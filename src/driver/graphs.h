// Graphs. As in CUDA, one thread at a time may use a graph.
#pragma once

#include <span>

#include "driver/streams.h"

namespace lockstep::driver {

struct GraphNode {
  const Graph* graph = nullptr;
  size_t index = 0;
  std::vector<CUgraphNode> after;
  Operation operation;
};

struct Graph {
  std::vector<std::shared_ptr<GraphNode>> nodes;
};

CUgraphNode addNode(Graph& graph, std::span<const CUgraphNode> after, Operation operation);
void destroyGraph(CUgraph graph);

}  // namespace lockstep::driver
