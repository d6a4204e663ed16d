// A launched graph runs its nodes one after another, in an order that respects its edges. Each
// kernel or copy already uses all the cores, and CUDA promises no overlap between branches.
#include "driver/graph_executables.h"

#include <algorithm>

#include "driver/capture.h"
#include "driver/conditionals.h"
#include "driver/graph_memory.h"

namespace lockstep::driver {

/// A snapshot as a launch needs it. Launches that are under way share it.
struct Sequence {
  std::vector<Step> steps;
  GraphResources resources;
  std::vector<CUdeviceptr> allocations;
};

struct GraphExecutable {
  std::mutex mutex;
  Snapshot snapshot;
  uint64_t flags = 0;
  std::unordered_map<CUgraphNode, Snapshot::Node*> nodes;
  std::shared_ptr<const Sequence> sequence;  ///< Null after a change.
  device::JobPointer lastLaunch;
};

namespace {

void indexNodes(Snapshot& snapshot, GraphExecutable& executable) {
  for (Snapshot::Node& node : snapshot.nodes) {
    executable.nodes[node.handle] = &node;
    for (Snapshot& body : node.bodies) indexNodes(body, executable);
  }
}

/// Appends the snapshot's steps to `steps`, and the rest to `whole`.
void flatten(const Snapshot& snapshot, std::vector<Step>& steps, Sequence& whole) {
  std::ranges::copy(snapshot.resources.conditions, std::back_inserter(whole.resources.conditions));
  std::ranges::copy(snapshot.resources.objects, std::back_inserter(whole.resources.objects));
  for (const size_t index : snapshot.order) {
    const Snapshot::Node& node = snapshot.nodes[index];
    const CUgraphNodeParams& parameters = node.operation.parameters;
    if (parameters.type == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
      whole.allocations.push_back(parameters.alloc.dptr);
    if (parameters.type == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      std::vector<std::vector<Step>> bodies;
      for (const Snapshot& body : node.bodies) flatten(body, bodies.emplace_back(), whole);
      steps.push_back(conditionalStep(parameters.conditional, std::move(bodies)));
    } else if (!node.bodies.empty()) {
      flatten(node.bodies.front(), steps, whole);
    } else if (node.enabled) {
      steps.push_back(node.operation.enqueue);
    }
  }
}

const std::shared_ptr<const Sequence>& sequenceOf(GraphExecutable& executable) {
  if (executable.sequence == nullptr) {
    const auto sequence = std::make_shared<Sequence>();
    flatten(executable.snapshot, sequence->steps, *sequence);
    executable.sequence = sequence;
  }
  return executable.sequence;
}

void enqueueAll(const std::shared_ptr<const Sequence>& sequence, const Stream& stream) {
  const auto& [conditions, objects] = sequence->resources;
  for (const auto& condition : conditions) enqueueValueAtLaunch(*condition, stream);
  for (const Step& step : sequence->steps) step(stream);
  if (!conditions.empty() || !objects.empty()) stream.enqueueAction([keptUntilThen = sequence] {});
}

void launch(GraphExecutable& executable, Stream& stream) {
  const std::scoped_lock lock(executable.mutex);
  const std::shared_ptr<const Sequence>& sequence = sequenceOf(executable);
  if (isCapturing(stream)) {
    submit(stream, {{.type = CU_GRAPH_NODE_TYPE_GRAPH},
                    [sequence](const Stream& later) { enqueueAll(sequence, later); }});
    return;
  }
  require((executable.flags & CUDA_GRAPH_INSTANTIATE_FLAG_AUTO_FREE_ON_LAUNCH) != 0 ||
          std::ranges::none_of(sequence->allocations, isAllocated));
  // Launches of one executable never overlap, even in different streams.
  stream.enqueue(nullptr, executable.lastLaunch);
  enqueueAll(sequence, stream);
  executable.lastLaunch = stream.enqueue(nullptr);
}

// Uploads and priorities only ask for speed.
CUgraphExec instantiate(CUgraph handle, uint64_t flags) {
  const std::shared_ptr<Graph> graph = independentGraph(handle);
  require(flags < 2 * CUDA_GRAPH_INSTANTIATE_FLAG_USE_NODE_PRIORITY);
  if ((flags & CUDA_GRAPH_INSTANTIATE_FLAG_DEVICE_LAUNCH) != 0)
    refuse("launching graphs from kernels");
  require(!graph->hasMemoryNodes || graph->lastExecutable.expired());
  const auto executable = std::make_shared<GraphExecutable>();
  executable->snapshot = snapshotOf(*graph);
  executable->flags = flags & ~uint64_t{CUDA_GRAPH_INSTANTIATE_FLAG_UPLOAD};
  indexNodes(executable->snapshot, *executable);
  graph->lastExecutable = executable;
  return driver().executables.add(executable);
}

/// Only kernels, copies and fills can be switched off.
bool& enabledFlagOf(Snapshot::Node& node) {
  require(node.operation.type() <= CU_GRAPH_NODE_TYPE_MEMSET);
  return node.enabled;
}

}  // namespace

void changeNodeIn(CUgraphExec handle, CUgraphNode node,
                  const std::function<void(Snapshot::Node&)>& change) {
  const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
  const std::scoped_lock lock(executable->mutex);
  require(executable->nodes.contains(node));
  change(*executable->nodes.at(node));
  executable->sequence = nullptr;
}

extern "C" {

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                     unsigned long long flags) {
  CUDA_GRAPH_INSTANTIATE_PARAMS parameters{.flags = flags};
  return cuGraphInstantiateWithParams(executable, graph, &parameters);
}

CUresult cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                      CUDA_GRAPH_INSTANTIATE_PARAMS* parameters) {
  return guarded([&] {
    deref(parameters).result_out = CUDA_GRAPH_INSTANTIATE_ERROR;
    parameters->hErrNode_out = nullptr;
    require(executable != nullptr);
    try {
      *executable = instantiate(graph, parameters->flags);
      parameters->result_out = CUDA_GRAPH_INSTANTIATE_SUCCESS;
    } catch (const InvalidGraph& error) {
      parameters->result_out = error.reason;
      parameters->hErrNode_out = error.node;
      throw;
    }
  });
}

CUresult cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags) {
  return guarded([&] { deref(flags) = driver().executables.get(executable)->flags; });
}

CUresult cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled) {
  return guarded([&] {
    changeNodeIn(executable, node,
                 [&](Snapshot::Node& kept) { enabledFlagOf(kept) = enabled != 0; });
  });
}

CUresult cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled) {
  return guarded([&] {
    changeNodeIn(executable, node,
                 [&](Snapshot::Node& kept) { deref(enabled) = enabledFlagOf(kept) ? 1 : 0; });
  });
}

CUresult cuGraphExecUpdate(CUgraphExec handle, CUgraph graph, CUgraphExecUpdateResultInfo* result) {
  return guarded([&] {
    deref(result) = {.result = CU_GRAPH_EXEC_UPDATE_ERROR};
    const std::shared_ptr<GraphExecutable> executable = driver().executables.get(handle);
    const Snapshot changed = snapshotOf(*independentGraph(graph));
    const std::scoped_lock lock(executable->mutex);
    *result = update(executable->snapshot, changed);
    require(result->result == CU_GRAPH_EXEC_UPDATE_SUCCESS, CUDA_ERROR_GRAPH_EXEC_UPDATE_FAILURE);
    executable->sequence = nullptr;
  });
}

CUresult cuGraphUpload(CUgraphExec executable, CUstream stream) {
  return guarded([&] {
    streamOf(stream);
    driver().executables.get(executable);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    launch(*driver().executables.get(executable), *stream);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return guarded([&] { driver().executables.remove(executable); });
}

}  // extern "C"
}  // namespace lockstep::driver
