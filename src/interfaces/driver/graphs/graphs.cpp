// The structure of graphs: their nodes and edges.
#include "interfaces/driver/graphs/graphs.h"

#include <algorithm>
#include <bit>
#include <set>

#include "interfaces/driver/graphs/conditionals.h"
#include "interfaces/driver/graphs/memory.h"
#include "interfaces/driver/graphs/objects.h"

namespace lockstep::driver {
namespace {

bool canBeCloned(const Graph& graph) {
  return !graph.hasMemoryNodes && std::ranges::all_of(graph.nodes, [](const auto& node) {
    const auto allows = [](CUgraph body) { return canBeCloned(*graphObjects().graphs.get(body)); };
    return node->condition == nullptr && std::ranges::all_of(node->bodies, allows);
  });
}

std::shared_ptr<Graph> cloneGraph(CUgraph handle) {
  const std::shared_ptr<Graph> original = graphObjects().graphs.get(handle);
  require(canBeCloned(*original), CUDA_ERROR_NOT_SUPPORTED);
  std::shared_ptr<Graph> clone = createGraph();
  clone->resources = original->resources;
  for (const auto& node : original->nodes) {
    GraphNode& copy = addNode(*clone, {}, node->operation);
    copy.original = node->handle();
    for (CUgraph body : node->bodies)
      copy.bodies.push_back(bodyFrom(body, CU_GRAPH_CHILD_GRAPH_OWNERSHIP_CLONE, *clone));
  }
  for (const auto& node : original->nodes) {
    GraphNode& copy = *clone->nodes[node->index];
    for (CUgraphNode earlier : node->after) {
      copy.after.push_back(clone->nodes[graphObjects().nodes.get(earlier)->index]->handle());
      if (node->edgeData.contains(earlier))
        copy.edgeData[copy.after.back()] = node->edgeData.at(earlier);
    }
  }
  return clone;
}

bool isBeingCaptured(const Graph& graph) {
  return graph.captures != 0 || std::ranges::any_of(graph.nodes, [](const auto& node) {
           return std::ranges::any_of(node->bodies, [](CUgraph body) {
             return isBeingCaptured(*graphObjects().graphs.get(body));
           });
         });
}

void destroyBodiesOf(GraphNode& node) {
  for (CUgraph body : std::exchange(node.bodies, {})) destroyGraph(body);
}

/// With no array the caller asks for the count; entries of a longer array become null.
void giveOut(std::vector<CUgraphNode> found, CUgraphNode* nodes, size_t* count) {
  const size_t room = std::exchange(deref(count), found.size());
  if (nodes == nullptr) return;
  *count = std::min(*count, room);
  found.resize(room);
  std::ranges::copy(found, nodes);
}

uint64_t bitsOf(const CUgraphEdgeData& edge) { return std::bit_cast<uint64_t>(edge); }

CUgraphEdgeData edgeTo(const GraphNode& node, CUgraphNode from) {
  return listEdges({&from, 1}, node.edgeData).front();
}

/// For the edges whose ends are about to be given out in `nodes`.
void giveOut(std::vector<CUgraphEdgeData> found, const CUgraphNode* nodes, CUgraphEdgeData* edges,
             size_t room) {
  require(nodes != nullptr || edges == nullptr);
  if (nodes == nullptr) return;
  found.resize(room);
  if (edges != nullptr) std::ranges::copy(found, edges);
  require(edges != nullptr || std::ranges::none_of(found, bitsOf), CUDA_ERROR_LOSSY_QUERY);
}

template <class Predicate>
std::vector<CUgraphNode> nodesThat(const Graph& graph, Predicate matches) {
  std::vector<CUgraphNode> found;
  for (const auto& node : graph.nodes) {
    if (matches(*node)) found.push_back(node->handle());
  }
  return found;
}

/// Calls `change` with each node of `to`, its partner in `from`, and the data of their edge.
template <class Change>
CUresult changeEdges(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                     const CUgraphEdgeData* edges, size_t count, Change change) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = graphObjects().graphs.get(handle);
    const std::vector<CUgraphNode> earlier = nodesOf(*graph, from, count);
    const std::vector<CUgraphNode> later = nodesOf(*graph, to, count);
    for (size_t index = 0; index < count; ++index) {
      require(earlier[index] != later[index]);
      change(*graphObjects().nodes.get(later[index]), earlier[index],
             edges != nullptr ? edges[index] : CUgraphEdgeData{});
    }
  });
}

}  // namespace

std::shared_ptr<Graph> createGraph() {
  auto graph = std::make_shared<Graph>(newId());
  graphObjects().graphs.add(graph);
  return graph;
}

void destroyGraph(CUgraph handle) {
  const std::shared_ptr<Graph> graph = graphObjects().graphs.remove(handle);
  graph->parent = nullptr;
  for (const auto& node : graph->nodes)
    destroyBodiesOf(*graphObjects().nodes.remove(node->handle()));
}

std::shared_ptr<Graph> independentGraph(CUgraph handle) {
  std::shared_ptr<Graph> graph = graphObjects().graphs.get(handle);
  require(graph->parent == nullptr && !isBeingCaptured(*graph));
  return graph;
}

std::vector<CUgraphNode> nodesOf(const Graph& graph, const CUgraphNode* nodes, size_t count) {
  for (CUgraphNode node : listOf(nodes, count))
    require(graphObjects().nodes.get(node)->graph == &graph);
  return {nodes, nodes + count};
}

std::vector<CUgraphNode> dependenciesIn(const Graph& graph, const CUgraphNode* nodes,
                                        size_t count) {
  std::vector<CUgraphNode> found = nodesOf(graph, nodes, count);
  require(std::set(found.begin(), found.end()).size() == count);
  return found;
}

EdgeData edgeDataOf(std::span<const CUgraphNode> from, const CUgraphEdgeData* edges) {
  constexpr unsigned kLastPort = 2;
  constexpr unsigned kLastType = 1;
  EdgeData data;
  for (size_t index = 0; edges != nullptr && index < from.size(); ++index) {
    const CUgraphEdgeData& edge = edges[index];
    if (bitsOf(edge) == 0) continue;
    require(graphObjects().nodes.get(from[index])->operation.type() == CU_GRAPH_NODE_TYPE_KERNEL &&
            edge.from_port <= kLastPort && edge.type <= kLastType &&
            bitsOf(edge) == bitsOf({.from_port = edge.from_port, .type = edge.type}));
    data[from[index]] = edge;
  }
  return data;
}

std::vector<CUgraphEdgeData> listEdges(std::span<const CUgraphNode> from, const EdgeData& data) {
  std::vector<CUgraphEdgeData> edges;
  for (CUgraphNode node : from)
    edges.push_back(data.contains(node) ? data.at(node) : CUgraphEdgeData{});
  return edges;
}

GraphNode& addNode(Graph& graph, std::vector<CUgraphNode> after, Operation operation) {
  if (operation.type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC ||
      operation.type() == CU_GRAPH_NODE_TYPE_MEM_FREE) {
    require(graph.parent == nullptr);
    admitMemoryNode(operation, graph.id);
    graph.hasMemoryNodes = true;
  }
  graph.nodes.push_back(std::make_shared<GraphNode>(&graph, graph.nodes.size(), std::move(after),
                                                    std::move(operation)));
  graphObjects().nodes.add(graph.nodes.back());
  return *graph.nodes.back();
}

CUgraph bodyFrom(CUgraph child, CUgraphChildGraphNodeOwnership ownership, Graph& parent) {
  const bool moves = ownership == CU_GRAPH_CHILD_GRAPH_OWNERSHIP_MOVE;
  const std::shared_ptr<Graph> body = moves ? independentGraph(child) : cloneGraph(child);
  for (const Graph* outer = &parent; outer != nullptr; outer = outer->parent)
    require(outer != body.get());
  require(!body->hasMemoryNodes || parent.parent == nullptr);
  parent.hasMemoryNodes |= body->hasMemoryNodes;
  body->parent = &parent;
  return body->handle();
}

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return guarded([&] {
    require(graph != nullptr && flags == 0);
    *graph = createGraph()->handle();
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph original) {
  return guarded([&] {
    require(clone != nullptr);
    *clone = cloneGraph(original)->handle();
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph clone) {
  return guarded([&] {
    const std::vector<CUgraphNode> found =
        nodesThat(*graphObjects().graphs.get(clone),
                  [&](const GraphNode& other) { return other.original == original; });
    require(original != nullptr && !found.empty());
    deref(node) = found.front();
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return guarded([&] { destroyGraph(independentGraph(graph)->handle()); });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return guarded([&] {
    const std::shared_ptr<GraphNode> node = graphObjects().nodes.get(handle);
    require(!node->graph->hasMemoryNodes && node->graph->captures == 0);
    graphObjects().nodes.remove(handle);
    destroyBodiesOf(*node);
    if (node->condition) node->condition->hasNode = false;
    auto& nodes = node->graph->nodes;
    std::erase(nodes, node);
    for (size_t index = 0; index < nodes.size(); ++index) {
      nodes[index]->index = index;
      std::erase(nodes[index]->after, handle);
      nodes[index]->edgeData.erase(handle);
    }
  });
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* edges, size_t count) {
  const auto add = [](GraphNode& node, CUgraphNode earlier, const CUgraphEdgeData& edge) {
    require(std::ranges::count(node.after, earlier) == 0);
    node.edgeData.merge(edgeDataOf({&earlier, 1}, &edge));
    node.after.push_back(earlier);
  };
  return changeEdges(graph, from, to, edges, count, add);
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* edges, size_t count) {
  const auto remove = [](GraphNode& node, CUgraphNode earlier, const CUgraphEdgeData& edge) {
    require(!node.graph->hasMemoryNodes && bitsOf(edge) == bitsOf(edgeTo(node, earlier)));
    require(std::erase(node.after, earlier) != 0);
    node.edgeData.erase(earlier);
  };
  return changeEdges(graph, from, to, edges, count, remove);
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return guarded([&] {
    giveOut(nodesThat(*graphObjects().graphs.get(graph), [](const GraphNode&) { return true; }),
            nodes, count);
  });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return guarded([&] {
    const auto isRoot = [](const GraphNode& node) { return node.after.empty(); };
    giveOut(nodesThat(*graphObjects().graphs.get(graph), isRoot), nodes, count);
  });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges,
                         size_t* count) {
  return guarded([&] {
    require((from == nullptr) == (to == nullptr));
    std::vector<CUgraphNode> earlier;
    std::vector<CUgraphNode> later;
    std::vector<CUgraphEdgeData> data;
    for (const auto& node : graphObjects().graphs.get(graph)->nodes) {
      earlier.insert(earlier.end(), node->after.begin(), node->after.end());
      later.resize(earlier.size(), node->handle());
      std::ranges::copy(listEdges(node->after, node->edgeData), std::back_inserter(data));
    }
    size_t room = deref(count);
    giveOut(data, to, edges, room);
    giveOut(earlier, from, &room);
    giveOut(later, to, count);
  });
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                    size_t* count) {
  return guarded([&] {
    const std::shared_ptr<GraphNode> later = graphObjects().nodes.get(node);
    giveOut(listEdges(later->after, later->edgeData), nodes, edges, deref(count));
    giveOut(later->after, nodes, count);
  });
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                      size_t* count) {
  return guarded([&] {
    const auto follows = [&](const GraphNode& other) {
      return std::ranges::count(other.after, node) != 0;
    };
    const std::vector<CUgraphNode> later =
        nodesThat(*graphObjects().nodes.get(node)->graph, follows);
    std::vector<CUgraphEdgeData> data;
    data.reserve(later.size());
    for (CUgraphNode other : later) data.push_back(edgeTo(*graphObjects().nodes.get(other), node));
    giveOut(data, nodes, edges, deref(count));
    giveOut(later, nodes, count);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
