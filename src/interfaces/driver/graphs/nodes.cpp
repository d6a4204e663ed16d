// Adding each type of node to a graph, and reading and changing its parameters.
#include "interfaces/driver/code/launches.h"
#include "interfaces/driver/graphs/conditionals.h"
#include "interfaces/driver/graphs/executables.h"
#include "interfaces/driver/graphs/memory.h"
#include "interfaces/driver/graphs/objects.h"
#include "interfaces/driver/streams/events.h"
#include "interfaces/driver/streams/memory_operations.h"
#include "interfaces/driver/transfers/copies.h"
#include "interfaces/driver/transfers/fills.h"

namespace lockstep::driver {
namespace {

CUgraphNodeParams describe(const CUDA_KERNEL_NODE_PARAMS* launch) {
  return {.type = CU_GRAPH_NODE_TYPE_KERNEL, .kernel = deref(launch)};
}

CUgraphNodeParams describe(const CUDA_MEMCPY3D* copy) {
  return {.type = CU_GRAPH_NODE_TYPE_MEMCPY, .memcpy = {.copyParams = deref(copy)}};
}

CUgraphNodeParams describe(const CUDA_MEMSET_NODE_PARAMS* fill) {
  const auto& [to, pitch, value, elementBytes, width, height] = deref(fill);
  return {.type = CU_GRAPH_NODE_TYPE_MEMSET,
          .memset = {to, pitch, value, elementBytes, width, height, nullptr}};
}

CUgraphNodeParams describe(const CUDA_HOST_NODE_PARAMS* call) {
  return {.type = CU_GRAPH_NODE_TYPE_HOST, .host = deref(call)};
}

CUgraphNodeParams describe(const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return {.type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP, .memOp = deref(batch)};
}

CUgraphNodeParams describe(CUgraph child) {
  return {.type = CU_GRAPH_NODE_TYPE_GRAPH, .graph = {.graph = child}};
}

CUgraphNodeParams describeRecord(CUevent event) {
  return {.type = CU_GRAPH_NODE_TYPE_EVENT_RECORD, .eventRecord = {event}};
}

CUgraphNodeParams describeWait(CUevent event) {
  return {.type = CU_GRAPH_NODE_TYPE_WAIT_EVENT, .eventWait = {event}};
}

CUDA_MEMSET_NODE_PARAMS fillOf(const CUgraphNodeParams& node) {
  const CUDA_MEMSET_NODE_PARAMS_v2& fill = node.memset;
  return {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height};
}

/// For the types whose parameters can be changed, and that have no bodies.
Operation operationOf(const CUgraphNodeParams& node, const Attributes& attributes = {}) {
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return {};
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return launchOperation(node.kernel, attributes);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copyOperation(node.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return fillOperation(fillOf(node));
    case CU_GRAPH_NODE_TYPE_HOST:
      return hostFunctionOperation(node.host.fn, node.host.userData);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return waitOperation(node.eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return recordOperation(node.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_BATCH_MEM_OP:
      return memoryOperation(node.memOp);
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_SIGNAL:
    case CU_GRAPH_NODE_TYPE_EXT_SEMAS_WAIT:
      refuse("external semaphores");
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      throw ApiError{CUDA_ERROR_NOT_SUPPORTED};
    default:
      throw ApiError{CUDA_ERROR_INVALID_VALUE};
  }
}

/// Some types of node store results in `wanted`.
GraphNode& addNodeFor(CUgraphNodeParams& wanted, Graph& graph, std::vector<CUgraphNode> after) {
  switch (wanted.type) {
    case CU_GRAPH_NODE_TYPE_CONDITIONAL:
      return addConditionalNode(graph, std::move(after), wanted.conditional);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return addNode(graph, std::move(after),
                     graphAllocationOperation(wanted.alloc.poolProps, wanted.alloc.bytesize,
                                              wanted.alloc.dptr));
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return addNode(graph, std::move(after), graphFreeOperation(wanted.free.dptr));
    case CU_GRAPH_NODE_TYPE_GRAPH: {
      CUgraph body = bodyFrom(wanted.graph.graph, wanted.graph.ownership, graph);
      GraphNode& node = addNode(graph, std::move(after), {{.type = CU_GRAPH_NODE_TYPE_GRAPH}});
      node.bodies = {body};
      return node;
    }
    default:
      return addNode(graph, std::move(after), operationOf(wanted));
  }
}

/// Returns the parameters, with any results.
CUgraphNodeParams add(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                      CUgraphNodeParams wanted) {
  const std::shared_ptr<Graph> graph = graphObjects().graphs.get(handle);
  require(node != nullptr);
  *node = addNodeFor(wanted, *graph, dependenciesIn(*graph, after, count)).handle();
  return wanted;
}

std::shared_ptr<GraphNode> nodeOf(CUgraphNode handle, CUgraphNodeType type) {
  std::shared_ptr<GraphNode> node = graphObjects().nodes.get(handle);
  require(node->operation.type() == type);
  return node;
}

CUgraphNodeParams parametersOf(CUgraphNode node, CUgraphNodeType type) {
  return nodeOf(node, type)->operation.parameters;
}

void set(CUgraphNode handle, const CUgraphNodeParams& wanted) {
  const std::shared_ptr<GraphNode> node = nodeOf(handle, wanted.type);
  if (wanted.type != CU_GRAPH_NODE_TYPE_GRAPH) {
    node->operation = operationOf(wanted, node->operation.attributes);
    return;
  }
  CUgraph body = bodyFrom(wanted.graph.graph, wanted.graph.ownership, *node->graph);
  for (CUgraph old : std::exchange(node->bodies, {body})) destroyGraph(old);
}

bool isOneRow(const CUDA_MEMCPY3D& copy) {
  return copy.WidthInBytes != 0 && copy.Height == 1 && copy.Depth == 1;
}

void replace(Snapshot::Node& node, const CUgraphNodeParams& wanted) {
  require(node.operation.type() == wanted.type);
  if (wanted.type == CU_GRAPH_NODE_TYPE_GRAPH) {
    const Snapshot changed = snapshotOf(*graphObjects().graphs.get(wanted.graph.graph));
    return require(!node.bodies.empty() &&
                   update(node.bodies.front(), changed).result == CU_GRAPH_EXEC_UPDATE_SUCCESS);
  }
  if (wanted.type == CU_GRAPH_NODE_TYPE_MEMCPY)
    require(isOneRow(node.operation.parameters.memcpy.copyParams) &&
            isOneRow(wanted.memcpy.copyParams));
  Operation replacement = operationOf(wanted, node.operation.attributes);
  require(judgeUpdate(node.operation, replacement) == CU_GRAPH_EXEC_UPDATE_SUCCESS);
  node.operation = std::move(replacement);
}

void setIn(CUgraphExec executable, CUgraphNode node, const CUgraphNodeParams& wanted) {
  changeNodeIn(executable, node, [&](Snapshot::Node& kept) { replace(kept, wanted); });
}

Operation& launchOf(CUgraphNode node) { return nodeOf(node, CU_GRAPH_NODE_TYPE_KERNEL)->operation; }

void requireOfKernelNodes(CUlaunchAttributeID attribute) {
  require(attribute != CU_LAUNCH_ATTRIBUTE_IGNORE &&
          attribute != CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY &&
          attribute != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION &&
          attribute != CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_EVENT &&
          attribute != CU_LAUNCH_ATTRIBUTE_LAUNCH_COMPLETION_EVENT &&
          attribute <= CU_LAUNCH_ATTRIBUTE_NVLINK_UTIL_CENTRIC_SCHEDULING);
}

}  // namespace

#define NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

extern "C" {

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return guarded([&] { deref(type) = graphObjects().nodes.get(node)->operation.type(); });
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                        const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* parameters) {
  return guarded([&] {
    EdgeData data = edgeDataOf(listOf(after, count), edges);
    *parameters = add(node, graph, after, count, deref(parameters));
    graphObjects().nodes.get(*node)->edgeData = std::move(data);
  });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  return guarded([&] { set(node, deref(parameters)); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                  CUgraphNodeParams* parameters) {
  return guarded([&] { setIn(executable, node, deref(parameters)); });
}

CUresult cuGraphAddEmptyNode(NEW_NODE) {
  return guarded([&] { add(node, graph, after, count, {.type = CU_GRAPH_NODE_TYPE_EMPTY}); });
}

CUresult cuGraphAddMemAllocNode(NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return guarded([&] {
    *allocation = add(node, graph, after, count,
                      {.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC, .alloc = deref(allocation)})
                      .alloc;
  });
}

CUresult cuGraphAddMemFreeNode(NEW_NODE, CUdeviceptr address) {
  return guarded([&] {
    add(node, graph, after, count, {.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}});
  });
}

CUresult cuGraphAddKernelNode(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { add(node, graph, after, count, describe(launch)); });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { set(node, describe(launch)); });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { setIn(executable, node, describe(launch)); });
}

CUresult cuGraphAddMemcpyNode(NEW_NODE, const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return guarded([&] { add(node, graph, after, count, describe(copy)); });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return guarded([&] { set(node, describe(copy)); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return guarded([&] { setIn(executable, node, describe(copy)); });
}

CUresult cuGraphAddMemsetNode(NEW_NODE, const CUDA_MEMSET_NODE_PARAMS* fill,
                              CUcontext /*context*/) {
  return guarded([&] { add(node, graph, after, count, describe(fill)); });
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return guarded([&] { set(node, describe(fill)); });
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext /*context*/) {
  return guarded([&] { setIn(executable, node, describe(fill)); });
}

CUresult cuGraphAddHostNode(NEW_NODE, const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { add(node, graph, after, count, describe(call)); });
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { set(node, describe(call)); });
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { setIn(executable, node, describe(call)); });
}

CUresult cuGraphAddBatchMemOpNode(NEW_NODE, const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return guarded([&] { add(node, graph, after, count, describe(batch)); });
}

CUresult cuGraphBatchMemOpNodeSetParams(CUgraphNode node,
                                        const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return guarded([&] { set(node, describe(batch)); });
}

CUresult cuGraphExecBatchMemOpNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                            const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return guarded([&] { setIn(executable, node, describe(batch)); });
}

CUresult cuGraphAddEventRecordNode(NEW_NODE, CUevent event) {
  return guarded([&] { add(node, graph, after, count, describeRecord(event)); });
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return guarded([&] { set(node, describeRecord(event)); });
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node,
                                            CUevent event) {
  return guarded([&] { setIn(executable, node, describeRecord(event)); });
}

CUresult cuGraphAddEventWaitNode(NEW_NODE, CUevent event) {
  return guarded([&] { add(node, graph, after, count, describeWait(event)); });
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return guarded([&] { set(node, describeWait(event)); });
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return guarded([&] { setIn(executable, node, describeWait(event)); });
}

CUresult cuGraphAddChildGraphNode(NEW_NODE, CUgraph child) {
  return guarded([&] { add(node, graph, after, count, describe(child)); });
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                            CUgraph child) {
  return guarded([&] { setIn(executable, node, describe(child)); });
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { deref(launch) = parametersOf(node, CU_GRAPH_NODE_TYPE_KERNEL).kernel; });
}

CUresult cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy) {
  return guarded(
      [&] { deref(copy) = parametersOf(node, CU_GRAPH_NODE_TYPE_MEMCPY).memcpy.copyParams; });
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill) {
  return guarded([&] { deref(fill) = fillOf(parametersOf(node, CU_GRAPH_NODE_TYPE_MEMSET)); });
}

CUresult cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { deref(call) = parametersOf(node, CU_GRAPH_NODE_TYPE_HOST).host; });
}

CUresult cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation) {
  return guarded(
      [&] { deref(allocation) = parametersOf(node, CU_GRAPH_NODE_TYPE_MEM_ALLOC).alloc; });
}

CUresult cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address) {
  return guarded(
      [&] { deref(address) = parametersOf(node, CU_GRAPH_NODE_TYPE_MEM_FREE).free.dptr; });
}

CUresult cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child) {
  return guarded([&] {
    const std::vector<CUgraph>& bodies = nodeOf(node, CU_GRAPH_NODE_TYPE_GRAPH)->bodies;
    if (bodies.empty()) refuse("looking into the captured launch of a graph");
    deref(child) = bodies.front();
  });
}

CUresult cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event) {
  return guarded([&] {
    deref(event) = parametersOf(node, CU_GRAPH_NODE_TYPE_EVENT_RECORD).eventRecord.event;
  });
}

CUresult cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event) {
  return guarded(
      [&] { deref(event) = parametersOf(node, CU_GRAPH_NODE_TYPE_WAIT_EVENT).eventWait.event; });
}

CUresult cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* batch) {
  return guarded([&] { deref(batch) = parametersOf(node, CU_GRAPH_NODE_TYPE_BATCH_MEM_OP).memOp; });
}

CUresult cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       CUkernelNodeAttrValue* value) {
  return guarded([&] {
    requireOfKernelNodes(attribute);
    deref(value) = launchOf(node).attributes[attribute];
  });
}

CUresult cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                       const CUkernelNodeAttrValue* value) {
  return guarded([&] {
    requireOfKernelNodes(attribute);
    Operation& launch = launchOf(node);
    Attributes attributes = launch.attributes;
    attributes[attribute] = deref(value);
    launch = operationOf(launch.parameters, attributes);
  });
}

CUresult cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from) {
  return guarded(
      [&] { launchOf(to) = operationOf(launchOf(to).parameters, launchOf(from).attributes); });
}

}  // extern "C"
}  // namespace lockstep::driver
