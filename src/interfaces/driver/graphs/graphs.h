// Graphs. As in CUDA, one thread at a time may use a graph.
#pragma once

#include <span>

#include "interfaces/driver/graphs/user_objects.h"
#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

struct Condition;

struct GraphNode {
  Graph* graph = nullptr;
  size_t index = 0;
  std::vector<CUgraphNode> after;
  Operation operation;
  /// The graphs that a child node or a conditional node owns.
  std::vector<CUgraph> bodies = {};
  std::shared_ptr<Condition> condition = nullptr;
  CUgraphNode original = nullptr;  ///< If the graph is a clone.
  EdgeData edgeData = {};

  CUgraphNode handle() const { return decltype(GraphObjects::nodes)::handleOf(*this); }
};

/// What a graph's work needs besides its nodes. Clones, executables and launches hold copies.
struct GraphResources {
  std::vector<std::shared_ptr<Condition>> conditions;
  std::vector<UserObjectReferences> objects;
};

struct Graph {
  uint64_t id = 0;
  std::vector<std::shared_ptr<GraphNode>> nodes = {};
  GraphResources resources = {};
  Graph* parent = nullptr;  ///< If it is the body of a node.
  unsigned captures = 0;    ///< That are adding to it.
  bool hasMemoryNodes = false;
  std::weak_ptr<GraphExecutable> lastExecutable = {};

  CUgraph handle() const { return decltype(GraphObjects::graphs)::handleOf(*this); }
};

std::shared_ptr<Graph> createGraph();
void destroyGraph(CUgraph graph);

/// Fails if it is a node's body, or a capture is adding to it.
std::shared_ptr<Graph> independentGraph(CUgraph handle);

/// Fails unless they are all nodes of `graph`.
std::vector<CUgraphNode> nodesOf(const Graph& graph, const CUgraphNode* nodes, size_t count);

/// Also fails if one is named twice.
std::vector<CUgraphNode> dependenciesIn(const Graph& graph, const CUgraphNode* nodes, size_t count);

/// `edges` may be null. Fails if one is of a kind that cannot lead from its node.
EdgeData edgeDataOf(std::span<const CUgraphNode> from, const CUgraphEdgeData* edges);

/// One for each of `from`.
std::vector<CUgraphEdgeData> listEdges(std::span<const CUgraphNode> from, const EdgeData& data);

GraphNode& addNode(Graph& graph, std::vector<CUgraphNode> after, Operation operation);

/// A clone of `child`, or the graph itself, for a node of `parent` to own.
CUgraph bodyFrom(CUgraph child, CUgraphChildGraphNodeOwnership ownership, Graph& parent);

}  // namespace lockstep::driver
