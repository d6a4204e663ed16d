// Adding each type of node to a graph, and reading and changing its parameters.
#include "driver/copies.h"
#include "driver/graphs.h"
#include "driver/launches.h"
#include "driver/pools.h"

namespace lockstep::driver {
namespace {

Operation callOperation(const CUDA_HOST_NODE_PARAMS& call) {
  return hostFunctionOperation(call.fn, call.userData);
}

CUDA_MEMSET_NODE_PARAMS fillOf(const CUgraphNodeParams& node) {
  const CUDA_MEMSET_NODE_PARAMS_v2& fill = node.memset;
  return {fill.dst, fill.pitch, fill.value, fill.elementSize, fill.width, fill.height};
}

/// An allocation stores its address in `node`.
Operation operationOf(CUgraphNodeParams& node) {
  switch (node.type) {
    case CU_GRAPH_NODE_TYPE_EMPTY:
      return {};
    case CU_GRAPH_NODE_TYPE_KERNEL:
      return launchOperation(node.kernel);
    case CU_GRAPH_NODE_TYPE_MEMCPY:
      return copyOperation(node.memcpy.copyParams);
    case CU_GRAPH_NODE_TYPE_MEMSET:
      return fillOperation(fillOf(node));
    case CU_GRAPH_NODE_TYPE_HOST:
      return callOperation(node.host);
    case CU_GRAPH_NODE_TYPE_GRAPH:
      return childOperation(node.graph.graph);
    case CU_GRAPH_NODE_TYPE_WAIT_EVENT:
      return waitOperation(node.eventWait.event);
    case CU_GRAPH_NODE_TYPE_EVENT_RECORD:
      return recordOperation(node.eventRecord.event);
    case CU_GRAPH_NODE_TYPE_MEM_ALLOC:
      return graphAllocationOperation(node.alloc.bytesize, node.alloc.dptr);
    case CU_GRAPH_NODE_TYPE_MEM_FREE:
      return graphFreeOperation(node.free.dptr);
    default:
      refuse("conditional, semaphore or batch nodes in graphs");
  }
}

template <class MakeOperation>
CUresult addNodeFor(CUgraphNode* node, CUgraph handle, const CUgraphNode* after, size_t count,
                    MakeOperation makeOperation) {
  return guarded([&] {
    const std::shared_ptr<Graph> graph = driver().graphs.get(handle);
    require(node != nullptr);
    *node = addNode(*graph, nodesOf(*graph, after, count), makeOperation());
  });
}

CUgraphNodeParams parametersOf(CUgraphNode node, CUgraphNodeType type) {
  const CUgraphNodeParams parameters = driver().nodes.get(node)->operation.parameters;
  require(parameters.type == type);
  return parameters;
}

void replace(CUgraphNode handle, Operation replacement) {
  const std::shared_ptr<GraphNode> node = driver().nodes.get(handle);
  require(node->operation.type() == replacement.type());
  node->operation = std::move(replacement);
}

}  // namespace

#define NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

extern "C" {

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  return guarded([&] { deref(type) = driver().nodes.get(node)->operation.type(); });
}

CUresult cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                        const CUgraphEdgeData* /*edges*/, size_t count,
                        CUgraphNodeParams* parameters) {
  return addNodeFor(node, graph, after, count, [&] { return operationOf(deref(parameters)); });
}

CUresult cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters) {
  return guarded([&] { replace(node, operationOf(deref(parameters))); });
}

CUresult cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                  CUgraphNodeParams* parameters) {
  return guarded([&] { replaceIn(executable, node, operationOf(deref(parameters))); });
}

CUresult cuGraphAddEmptyNode(NEW_NODE) {
  return addNodeFor(node, graph, after, count, [] { return Operation{}; });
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

CUresult cuGraphAddKernelNode(NEW_NODE, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return addNodeFor(node, graph, after, count, [&] { return launchOperation(deref(launch)); });
}

CUresult cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { replace(node, launchOperation(deref(launch))); });
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  return guarded([&] { replaceIn(executable, node, launchOperation(deref(launch))); });
}

CUresult cuGraphAddMemcpyNode(NEW_NODE, const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return addNodeFor(node, graph, after, count, [&] { return copyOperation(deref(copy)); });
}

CUresult cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy) {
  return guarded([&] { replace(node, copyOperation(deref(copy))); });
}

CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMCPY3D* copy, CUcontext /*context*/) {
  return guarded([&] { replaceIn(executable, node, copyOperation(deref(copy))); });
}

CUresult cuGraphAddMemsetNode(NEW_NODE, const CUDA_MEMSET_NODE_PARAMS* fill,
                              CUcontext /*context*/) {
  return addNodeFor(node, graph, after, count, [&] { return fillOperation(deref(fill)); });
}

CUresult cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill) {
  return guarded([&] { replace(node, fillOperation(deref(fill))); });
}

CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill,
                                        CUcontext /*context*/) {
  return guarded([&] { replaceIn(executable, node, fillOperation(deref(fill))); });
}

CUresult cuGraphAddHostNode(NEW_NODE, const CUDA_HOST_NODE_PARAMS* call) {
  return addNodeFor(node, graph, after, count, [&] { return callOperation(deref(call)); });
}

CUresult cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { replace(node, callOperation(deref(call))); });
}

CUresult cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_HOST_NODE_PARAMS* call) {
  return guarded([&] { replaceIn(executable, node, callOperation(deref(call))); });
}

CUresult cuGraphAddEventRecordNode(NEW_NODE, CUevent event) {
  return addNodeFor(node, graph, after, count, [&] { return recordOperation(event); });
}

CUresult cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event) {
  return guarded([&] { replace(node, recordOperation(event)); });
}

CUresult cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node,
                                            CUevent event) {
  return guarded([&] { replaceIn(executable, node, recordOperation(event)); });
}

CUresult cuGraphAddEventWaitNode(NEW_NODE, CUevent event) {
  return addNodeFor(node, graph, after, count, [&] { return waitOperation(event); });
}

CUresult cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event) {
  return guarded([&] { replace(node, waitOperation(event)); });
}

CUresult cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event) {
  return guarded([&] { replaceIn(executable, node, waitOperation(event)); });
}

CUresult cuGraphAddChildGraphNode(NEW_NODE, CUgraph child) {
  return addNodeFor(node, graph, after, count, [&] { return childOperation(child); });
}

CUresult cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                            CUgraph child) {
  return guarded([&] { replaceIn(executable, node, childOperation(child)); });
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
  return guarded([&] { deref(child) = parametersOf(node, CU_GRAPH_NODE_TYPE_GRAPH).graph.graph; });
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

}  // extern "C"
}  // namespace lockstep::driver
