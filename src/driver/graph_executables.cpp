// A launched graph runs its nodes one after another, in an order that respects its edges. Each
// kernel or copy already uses all the cores, and CUDA promises no overlap between branches.
#include <algorithm>
#include <queue>

#include "driver/capture.h"
#include "driver/graphs.h"

namespace lockstep::driver {

/// A copy of a graph, as it was at one moment.
struct GraphExecutable {
  std::vector<Operation> operations;                ///< By the index of their node.
  std::vector<std::vector<size_t>> after;           ///< Likewise.
  std::vector<bool> enabled;                        ///< Likewise.
  std::unordered_map<CUgraphNode, size_t> indices;  ///< The nodes may be gone.
  std::vector<size_t> order;
  device::JobPointer lastLaunch;

  size_t indexOf(CUgraphNode node) const {
    require(indices.contains(node));
    return indices.at(node);
  }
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

void enqueueAll(const GraphExecutable& graph, const Stream& stream) {
  for (const size_t node : graph.order) {
    if (graph.enabled[node]) graph.operations[node].enqueue(stream);
  }
}

Operation runOperation(GraphExecutable graph) {
  return {{.type = CU_GRAPH_NODE_TYPE_GRAPH},
          [graph = std::move(graph)](const Stream& stream) { enqueueAll(graph, stream); }};
}

GraphExecutable snapshotOf(CUgraph handle);

/// Unaffected by later changes to a child graph.
Operation frozen(const Operation& operation) {
  const bool ownsGraph = operation.type() == CU_GRAPH_NODE_TYPE_GRAPH && operation.storage;
  return ownsGraph ? runOperation(snapshotOf(operation.parameters.graph.graph)) : operation;
}

GraphExecutable snapshotOf(CUgraph handle) {
  Driver& state = driver();
  GraphExecutable snapshot;
  for (const auto& node : state.graphs.get(handle)->nodes) {
    snapshot.operations.push_back(frozen(node->operation));
    snapshot.enabled.push_back(true);
    snapshot.indices[node->handle()] = node->index;
    std::vector<size_t>& after = snapshot.after.emplace_back();
    for (CUgraphNode earlier : node->after) after.push_back(state.nodes.get(earlier)->index);
  }
  snapshot.order = sortTopologically(snapshot.after);
  return snapshot;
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

}  // namespace

void replaceIn(CUgraphExec handle, CUgraphNode node, const Operation& replacement) {
  const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
  Operation& operation = executable->operations[executable->indexOf(node)];
  require(operation.type() == replacement.type());
  operation = frozen(replacement);
}

extern "C" {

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

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return guarded([&] {
    const CUresult result = cuGraphInstantiateWithFlags(executable, graph, deref(parameters).flags);
    parameters->hErrNode_out = nullptr;
    parameters->result_out =
        result == CUDA_SUCCESS ? CUDA_GRAPH_INSTANTIATE_SUCCESS : CUDA_GRAPH_INSTANTIATE_ERROR;
    return result;
  });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec handle, CUgraphNode node, unsigned enabled) {
  return guarded([&] {
    const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
    const size_t index = executable->indexOf(node);
    // Only kernels, copies and fills can be switched off.
    require(executable->operations[index].type() <= CU_GRAPH_NODE_TYPE_MEMSET);
    executable->enabled[index] = enabled != 0;
  });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec handle, CUgraphNode node, unsigned* enabled) {
  return guarded([&] {
    const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
    deref(enabled) = executable->enabled[executable->indexOf(node)] ? 1 : 0;
  });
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
      submit(*stream, runOperation(*executable));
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
