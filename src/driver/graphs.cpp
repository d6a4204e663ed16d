// A launched graph runs its nodes one after another, in an order that respects its edges. Each
// kernel or copy already uses all the cores, and CUDA promises no overlap between branches.
#include "driver/graphs.h"

#include <algorithm>
#include <queue>

#include "driver/capture.h"
#include "driver/copies.h"
#include "driver/launches.h"
#include "driver/pools.h"

namespace lockstep::driver {

/// A copy of a graph, as it was at one moment.
struct GraphExecutable {
  std::vector<Operation> operations;       ///< By the index of their node.
  std::vector<std::vector<size_t>> after;  ///< Likewise.
  std::vector<CUgraphNode> sources;        ///< Likewise. The nodes may be gone.
  std::vector<size_t> order;
  device::JobPointer lastLaunch;
};

namespace {

/// Keeps to the order of creation where the edges allow. Fails if they form a cycle.
std::vector<size_t> sortTopologically(const std::vector<std::vector<size_t>>& after) {
  std::vector<size_t> unmet(after.size());
  std::vector<std::vector<size_t>> followers(after.size());
  std::priority_queue<size_t, std::vector<size_t>, std::greater<>> ready;
  for (size_t node = 0; node < after.size(); ++node) {
    unmet[node] = after[node].size();
    for (const size_t earlier : after[node]) followers[earlier].push_back(node);
    if (unmet[node] == 0) ready.push(node);
  }
  std::vector<size_t> order;
  while (!ready.empty()) {
    order.push_back(ready.top());
    ready.pop();
    for (const size_t follower : followers[order.back()]) {
      if (--unmet[follower] == 0) ready.push(follower);
    }
  }
  require(order.size() == after.size());
  return order;
}

GraphExecutable snapshotOf(CUgraph handle) {
  Driver& state = driver();
  GraphExecutable snapshot;
  for (const auto& node : state.graphs.get(handle)->nodes) {
    snapshot.operations.push_back(node->operation);
    snapshot.sources.push_back(state.nodes.handleOf(*node));
    std::vector<size_t>& after = snapshot.after.emplace_back();
    for (CUgraphNode earlier : node->after) after.push_back(state.nodes.get(earlier)->index);
  }
  snapshot.order = sortTopologically(snapshot.after);
  return snapshot;
}

void enqueueAll(const GraphExecutable& graph, const Stream& stream) {
  for (const size_t node : graph.order) graph.operations[node].enqueue(stream);
}

Operation callOperation(const CUDA_HOST_NODE_PARAMS& call) {
  return hostFunctionOperation(call.fn, call.userData);
}

Operation childOperation(GraphExecutable child) {
  return {CU_GRAPH_NODE_TYPE_GRAPH,
          [child = std::move(child)](const Stream& stream) { enqueueAll(child, stream); }};
}

template <class MakeOperation>
CUresult addNodeFor(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                    MakeOperation makeOperation) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = driver().graphs.get(handle);
    require(node != nullptr && (after != nullptr || count == 0));
    *node = addNode(*graph, {after, count}, makeOperation());
  });
}

void replace(Operation& operation, Operation replacement) {
  require(operation.type == replacement.type);
  operation = std::move(replacement);
}

void replaceIn(CUgraphExec handle, CUgraphNode source, Operation replacement) {
  const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
  const size_t index = driver().nodes.get(source)->index;
  require(index < executable->sources.size() && executable->sources[index] == source);
  replace(executable->operations[index], std::move(replacement));
}

CUgraphExecUpdateResult update(GraphExecutable& executable, GraphExecutable changed) {
  if (changed.after != executable.after) return CU_GRAPH_EXEC_UPDATE_ERROR_TOPOLOGY_CHANGED;
  if (!std::ranges::equal(changed.operations, executable.operations, {}, &Operation::type,
                          &Operation::type)) {
    return CU_GRAPH_EXEC_UPDATE_ERROR_NODE_TYPE_CHANGED;
  }
  executable.operations = std::move(changed.operations);
  return CU_GRAPH_EXEC_UPDATE_SUCCESS;
}

/// With no array the caller asks for the count; entries of a longer array become null.
void listNodes(CUgraph graph, bool onlyRoots, CUgraphNode* nodes, size_t& count) {
  std::vector<CUgraphNode> found;
  for (const auto& node : driver().graphs.get(graph)->nodes) {
    if (!onlyRoots || node->after.empty()) found.push_back(driver().nodes.handleOf(*node));
  }
  const size_t room = std::exchange(count, found.size());
  if (nodes == nullptr) return;
  count = std::min(count, room);
  found.resize(room);
  std::ranges::copy(found, nodes);
}

}  // namespace

CUgraphNode addNode(Graph& graph, std::span<const CUgraphNode> after, Operation operation) {
  for (CUgraphNode earlier : after) require(driver().nodes.get(earlier)->graph == &graph);
  graph.nodes.push_back(std::make_shared<GraphNode>(
      &graph, graph.nodes.size(), std::vector(after.begin(), after.end()), std::move(operation)));
  return driver().nodes.add(graph.nodes.back());
}

void destroyGraph(CUgraph handle) {
  Driver& state = driver();
  const std::shared_ptr<Graph> graph = state.graphs.remove(handle);
  for (const auto& node : graph->nodes) state.nodes.remove(state.nodes.handleOf(*node));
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
    const GraphExecutable snapshot = snapshotOf(original);
    const auto graph = std::make_shared<Graph>();
    deref(clone) = driver().graphs.handleOf(*graph);
    std::vector<CUgraphNode> nodes;
    nodes.reserve(snapshot.operations.size());
    for (const Operation& operation : snapshot.operations) {
      nodes.push_back(addNode(*graph, {}, operation));
    }
    for (const auto& node : graph->nodes) {
      for (const size_t earlier : snapshot.after[node->index])
        node->after.push_back(nodes[earlier]);
    }
    driver().graphs.add(graph);
  });
}

CUresult cuGraphDestroy(CUgraph graph) {
  return guarded([&] { destroyGraph(graph); });
}

#define NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

CUresult cuGraphAddEmptyNode(NEW_NODE) {
  return addNodeFor(node, graph, after, count, [] { return Operation{}; });
}

CUresult cuGraphAddKernelNode(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return addNodeFor(node, graph, after, count, [&] { return launchOperation(deref(launch)); });
}

CUresult cuGraphAddMemcpyNode(NEW_NODE, const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return addNodeFor(node, graph, after, count, [&] { return copyOperation(deref(copy)); });
}

CUresult cuGraphAddMemsetNode(NEW_NODE, const CUDA_MEMSET_NODE_PARAMS* fill,
                              CUcontext /*context*/) {
  return addNodeFor(node, graph, after, count, [&] { return fillOperation(deref(fill)); });
}

CUresult cuGraphAddHostNode(NEW_NODE, const CUDA_HOST_NODE_PARAMS* call) {
  return addNodeFor(node, graph, after, count, [&] { return callOperation(deref(call)); });
}

CUresult cuGraphAddChildGraphNode(NEW_NODE, CUgraph child) {
  return addNodeFor(node, graph, after, count, [&] { return childOperation(snapshotOf(child)); });
}

CUresult cuGraphAddEventRecordNode(NEW_NODE, CUevent event) {
  return addNodeFor(node, graph, after, count, [&] { return recordOperation(event); });
}

CUresult cuGraphAddEventWaitNode(NEW_NODE, CUevent event) {
  return addNodeFor(node, graph, after, count, [&] { return waitOperation(event); });
}

CUresult cuGraphAddMemAllocNode(NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return addNodeFor(node, graph, after, count, [&] {
    require(allocation != nullptr);
    return graphAllocationOperation(allocation->bytesize, allocation->dptr);
  });
}

CUresult cuGraphAddMemFreeNode(NEW_NODE, CUdeviceptr address) {
  return addNodeFor(node, graph, after, count, [&] { return graphFreeOperation(address); });
}

#undef NEW_NODE

// Edge data only permits more overlap, so it needs no reading.
CUresult cuGraphAddDependencies(CUgraph handle, const CUgraphNode* from, const CUgraphNode* to,
                                const CUgraphEdgeData* /*edges*/, size_t count) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = driver().graphs.get(handle);
    require(count == 0 || (from != nullptr && to != nullptr));
    for (size_t index = 0; index < count; ++index) {
      const std::shared_ptr<GraphNode> later = driver().nodes.get(to[index]);
      require(later->graph == graph.get() && driver().nodes.get(from[index])->graph == graph.get());
      require(std::ranges::count(later->after, from[index]) == 0);
      later->after.push_back(from[index]);
    }
  });
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return guarded([&] { listNodes(graph, false, nodes, deref(count)); });
}

CUresult cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  return guarded([&] { listNodes(graph, true, nodes, deref(count)); });
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return guarded([&] { deref(type) = driver().nodes.get(node)->operation.type; });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded(
      [&] { replace(driver().nodes.get(node)->operation, launchOperation(deref(launch))); });
}

// The flags ask for speed or for what always holds here: a graph's memory survives a relaunch.
CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags) {
  return guarded([&] {
    require(executable != nullptr);
    if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
      refuse("launching graphs from kernels");
    *executable = driver().executables.add(std::make_shared<GraphExecutable>(snapshotOf(graph)));
  });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { replaceIn(executable, node, launchOperation(deref(launch))); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return guarded([&] { replaceIn(executable, node, copyOperation(deref(copy))); });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return guarded([&] { replace(driver().nodes.get(node)->operation, copyOperation(deref(copy))); });
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return guarded([&] { replace(driver().nodes.get(node)->operation, fillOperation(deref(fill))); });
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { replace(driver().nodes.get(node)->operation, callOperation(deref(call))); });
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext /*context*/) {
  return guarded([&] { replaceIn(executable, node, fillOperation(deref(fill))); });
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { replaceIn(executable, node, callOperation(deref(call))); });
}

CUresult cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                           CUgraphExecUpdateResultInfo* result) {
  return guarded([&] {
    require(result != nullptr);
    *result = {.result = update(*driver().executables.get(executable), snapshotOf(graph))};
    require(result->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return guarded([&] {
    streamOf(stream);
    driver().executables.get(executable);
  });
}

CUresult cuGraphLaunch(CUgraphExec handle, CUstream streamHandle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(streamHandle);
    const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
    if (isCapturing(*stream)) {
      submit(*stream, childOperation(*executable));
      return;
    }
    // Launches of one executable never overlap, even in different streams.
    stream->enqueue(nullptr, executable->lastLaunch);
    enqueueAll(*executable, *stream);
    executable->lastLaunch = stream->enqueue(nullptr);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return guarded([&] { driver().executables.remove(executable); });
}

}  // extern "C"
}  // namespace lockstep::driver
