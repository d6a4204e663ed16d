// The structure of graphs: their nodes and edges. Edge data only permits more overlap, so it is not
// kept.
#include "driver/graphs.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "device/module.h"
#include "support/files.h"
#include "support/messages.h"

namespace lockstep::driver {
namespace {

CUgraph cloneGraph(CUgraph handle) {
  const std::shared_ptr<Graph> original = driver().graphs.get(handle);
  const auto clone = std::make_shared<Graph>();
  for (const auto& node : original->nodes) {
    const Operation& operation = node->operation;
    const bool ownsGraph = operation.type() == CU_GRAPH_NODE_TYPE_GRAPH && operation.storage;
    addNode(*clone, {}, ownsGraph ? childOperation(operation.parameters.graph.graph) : operation);
    clone->nodes.back()->original = node->handle();
  }
  for (const auto& node : original->nodes) {
    for (CUgraphNode earlier : node->after)
      clone->nodes[node->index]->after.push_back(
          clone->nodes[driver().nodes.get(earlier)->index]->handle());
  }
  return driver().graphs.add(clone);
}

/// With no array the caller asks for the count; entries of a longer array become null.
void giveOut(std::vector<CUgraphNode> found, CUgraphNode* nodes, size_t* count,
             CUgraphEdgeData* edges = nullptr) {
  const size_t room = std::exchange(deref(count), found.size());
  if (nodes == nullptr) return;
  *count = std::min(*count, room);
  found.resize(room);
  std::ranges::copy(found, nodes);
  if (edges != nullptr) std::fill_n(edges, room, CUgraphEdgeData{});
}

template <class Predicate>
std::vector<CUgraphNode> nodesThat(const Graph& graph, Predicate matches) {
  std::vector<CUgraphNode> found;
  for (const auto& node : graph.nodes) {
    if (matches(*node)) found.push_back(node->handle());
  }
  return found;
}

/// Calls `change` with the edges that lead to each node of `to`, and its partner in `from`.
template <class Change>
CUresult changeEdges(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to, size_t count,
                     Change change) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = driver().graphs.get(handle);
    const std::vector<CUgraphNode> earlier = nodesOf(*graph, from, count);
    const std::vector<CUgraphNode> later = nodesOf(*graph, to, count);
    for (size_t index = 0; index < count; ++index) {
      require(earlier[index] != later[index]);
      change(driver().nodes.get(later[index])->after, earlier[index]);
    }
  });
}

std::string labelOf(const Operation& operation) {
  constexpr std::array kNames{"kernel", "copy",  "fill",           "host function",
                              "graph",  "empty", "wait for event", "record event",
                              "",       "",      "allocate",       "free"};
  const auto function = operation.type() == CU_GRAPH_NODE_TYPE_KERNEL
                            ? driver().functions.find(operation.parameters.kernel.func)
                            : nullptr;
  return function ? function->displayName() : kNames.at(operation.type());
}

std::string asDot(const Graph& graph) {
  std::string text = "digraph {\n";
  for (const auto& node : graph.nodes) {
    text += fmt::format("  {} [label={:?}];\n", node->index, labelOf(node->operation));
    for (CUgraphNode earlier : node->after)
      text += fmt::format("  {} -> {};\n", driver().nodes.get(earlier)->index, node->index);
  }
  return text + "}\n";
}

}  // namespace

std::vector<CUgraphNode> nodesOf(const Graph& graph, const CUgraphNode* nodes, size_t count) {
  require(nodes != nullptr || count == 0);
  for (CUgraphNode node : std::span(nodes, count))
    require(driver().nodes.get(node)->graph == &graph);
  return {nodes, nodes + count};
}

CUgraphNode addNode(Graph& graph, std::vector<CUgraphNode> after, Operation operation) {
  require(std::set(after.begin(), after.end()).size() == after.size());
  graph.nodes.push_back(std::make_shared<GraphNode>(&graph, graph.nodes.size(), std::move(after),
                                                    std::move(operation)));
  return driver().nodes.add(graph.nodes.back());
}

void destroyGraph(CUgraph handle) {
  const std::shared_ptr<Graph> graph = driver().graphs.remove(handle);
  for (const auto& node : graph->nodes) driver().nodes.remove(node->handle());
}

Operation childOperation(CUgraph child) {
  CUgraph clone = cloneGraph(child);
  return {.parameters = {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {.graph = clone}},
          .storage = {clone, cuGraphDestroy}};
}

extern "C" {

CUresult cuGraphCreate(CUgraph* graph, unsigned flags) {
  return guarded([&] {
    require(graph != nullptr && flags == 0);
    *graph = driver().graphs.add(std::make_shared<Graph>());
  });
}

CUresult cuGraphClone(CUgraph* clone, CUgraph original) {
  return guarded([&] {
    require(clone != nullptr);
    *clone = cloneGraph(original);
  });
}

CUresult cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph clone) {
  return guarded([&] {
    const std::vector<CUgraphNode> found =
        nodesThat(*driver().graphs.get(clone),
                  [&](const GraphNode& other) { return other.original == original; });
    require(original != nullptr && !found.empty());
    deref(node) = found.front();
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return guarded([&] { destroyGraph(graph); });
}

CUresult cuGraphDestroyNode(CUgraphNode handle) {
  return guarded([&] {
    const std::shared_ptr<GraphNode> node = driver().nodes.remove(handle);
    auto& nodes = node->graph->nodes;
    std::erase(nodes, node);
    for (size_t index = 0; index < nodes.size(); ++index) {
      nodes[index]->index = index;
      std::erase(nodes[index]->after, handle);
    }
  });
}

CUresult cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* /*edges*/, size_t count) {
  return changeEdges(graph, from, to, count, [](auto& after, CUgraphNode earlier) {
    require(std::ranges::count(after, earlier) == 0);
    after.push_back(earlier);
  });
}

CUresult cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* /*edges*/, size_t count) {
  return changeEdges(graph, from, to, count, [](auto& after, CUgraphNode earlier) {
    require(std::erase(after, earlier) != 0);
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return guarded([&] {
    giveOut(nodesThat(*driver().graphs.get(graph), [](const GraphNode&) { return true; }), nodes,
            count);
  });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return guarded([&] {
    const auto isRoot = [](const GraphNode& node) { return node.after.empty(); };
    giveOut(nodesThat(*driver().graphs.get(graph), isRoot), nodes, count);
  });
}

CUresult cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges,
                         size_t* count) {
  return guarded([&] {
    require((from == nullptr) == (to == nullptr));
    std::vector<CUgraphNode> earlier;
    std::vector<CUgraphNode> later;
    for (const auto& node : driver().graphs.get(graph)->nodes) {
      earlier.insert(earlier.end(), node->after.begin(), node->after.end());
      later.resize(earlier.size(), node->handle());
    }
    size_t room = deref(count);
    giveOut(earlier, from, &room);
    giveOut(later, to, count, edges);
  });
}

CUresult cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                    size_t* count) {
  return guarded([&] { giveOut(driver().nodes.get(node)->after, nodes, count, edges); });
}

CUresult cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                      size_t* count) {
  return guarded([&] {
    const auto follows = [&](const GraphNode& other) {
      return std::ranges::count(other.after, node) != 0;
    };
    giveOut(nodesThat(*driver().nodes.get(node)->graph, follows), nodes, count, edges);
  });
}

CUresult cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned /*flags*/) {
  return guarded([&] {
    require(path != nullptr);
    try {
      writeFile(path, asDot(*driver().graphs.get(graph)));
      return CUDA_SUCCESS;
    } catch (const Error& error) {
      noteError(error);
      return CUDA_ERROR_OPERATING_SYSTEM;
    }
  });
}

}  // extern "C"
}  // namespace lockstep::driver
