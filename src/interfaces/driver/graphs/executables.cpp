#include "interfaces/driver/graphs/executables.h"

#include <algorithm>
#include <set>

#include "interfaces/driver/graphs/branches.h"
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/graphs/conditionals.h"
#include "interfaces/driver/graphs/memory.h"
#include "interfaces/driver/graphs/objects.h"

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

Step conditionalOf(const Snapshot::Node& node, Sequence& whole);

/// Appends the snapshot's work to `tasks`, to start after `entry`, and the rest to `whole`. Returns
/// the tasks that end it.
std::vector<size_t> flatten(const Snapshot& snapshot, const std::vector<size_t>& entry,
                            std::vector<Task>& tasks, Sequence& whole) {
  std::ranges::copy(snapshot.resources.conditions, std::back_inserter(whole.resources.conditions));
  std::ranges::copy(snapshot.resources.objects, std::back_inserter(whole.resources.objects));
  std::vector<size_t> taskOf(snapshot.nodes.size());
  std::set<size_t> ends(entry.begin(), entry.end());
  for (const size_t index : snapshot.order) {
    const Snapshot::Node& node = snapshot.nodes[index];
    Task task{[](const Stream&) {}, node.after.empty() ? entry : std::vector<size_t>()};
    for (const size_t earlier : node.after) task.after.push_back(taskOf[earlier]);
    for (const size_t earlier : task.after) ends.erase(earlier);
    if (node.operation.type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC)
      whole.allocations.push_back(node.operation.parameters.alloc.dptr);
    if (node.operation.type() == CU_GRAPH_NODE_TYPE_CONDITIONAL) {
      task.step = conditionalOf(node, whole);
    } else if (!node.bodies.empty()) {
      task.after = flatten(node.bodies.front(), task.after, tasks, whole);
    } else if (node.enabled) {
      task.step = node.operation.enqueue;
    }
    ends.insert(taskOf[index] = tasks.size());
    tasks.push_back(std::move(task));
  }
  return {ends.begin(), ends.end()};
}

Step conditionalOf(const Snapshot::Node& node, Sequence& whole) {
  std::vector<std::vector<Step>> bodies;
  for (const Snapshot& body : node.bodies) {
    std::vector<Task> tasks;
    flatten(body, {}, tasks, whole);
    bodies.push_back(tasks.size() <= kStepsPerTurn ? stepsFor(std::move(tasks))
                                                   : stepsInTurn(std::move(tasks)));
  }
  return conditionalStep(node.operation.parameters.conditional, std::move(bodies));
}

const std::shared_ptr<const Sequence>& sequenceOf(GraphExecutable& executable) {
  if (executable.sequence == nullptr) {
    const auto sequence = std::make_shared<Sequence>();
    std::vector<Task> tasks;
    flatten(executable.snapshot, {}, tasks, *sequence);
    sequence->steps = stepsFor(std::move(tasks));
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
  return graphObjects().executables.add(executable);
}

/// Only kernels, copies and fills can be switched off.
bool& enabledFlagOf(Snapshot::Node& node) {
  require(node.operation.type() <= CU_GRAPH_NODE_TYPE_MEMSET);
  return node.enabled;
}

}  // namespace

void changeNodeIn(CUgraphExec handle, CUgraphNode node,
                  const std::function<void(Snapshot::Node&)>& change) {
  const std::shared_ptr<GraphExecutable> executable = graphObjects().executables.get(handle);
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
  return guarded([&] { deref(flags) = graphObjects().executables.get(executable)->flags; });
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
    const std::shared_ptr<GraphExecutable> executable = graphObjects().executables.get(handle);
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
    graphObjects().executables.get(executable);
  });
}

CUresult cuGraphLaunch(CUgraphExec executable, CUstream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    launch(*graphObjects().executables.get(executable), *stream);
  });
}

CUresult cuGraphExecDestroy(CUgraphExec executable) {
  return guarded([&] { graphObjects().executables.remove(executable); });
}

}  // extern "C"
}  // namespace lockstep::driver
