// Adding nodes other than copies to a graph, and reading and changing their parameters.
#include <bit>

#include "interfaces/runtime/code/registry.h"
#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {

CUgraphNodeParams describeNode(const cudaGraphNodeParams& node) {
  auto same = std::bit_cast<CUgraphNodeParams>(node);
  if (node.type == cudaGraphNodeTypeKernel) same.kernel = describeLaunch(node.kernel);
  if (node.type == cudaGraphNodeTypeMemset) same.memset.ctx = currentContext();
  if (node.type == cudaGraphNodeTypeConditional) same.conditional.ctx = currentContext();
  if (node.type == cudaGraphNodeTypeMemcpy)
    same.memcpy = {0, 0, currentContext(), describeCopy(node.memcpy.copyParams)};
  return same;
}

extern "C" {

cudaError_t cudaGraphAddEmptyNode(NEW_NODE) {
  return forward(&Driver::cuGraphAddEmptyNode, node, graph, after, count);
}

cudaError_t cudaGraphAddKernelNode(NEW_NODE, const cudaKernelNodeParams* launch) {
  return guarded([&] {
    const CUDA_KERNEL_NODE_PARAMS same = describeLaunch(deref(launch));
    return driver().cuGraphAddKernelNode(node, graph, after, count, &same);
  });
}

cudaError_t cudaGraphAddMemsetNode(NEW_NODE, const cudaMemsetParams* fill) {
  return guarded([&] {
    return driver().cuGraphAddMemsetNode(
        node, graph, after, count, twin<const CUDA_MEMSET_NODE_PARAMS>(fill), currentContext());
  });
}

cudaError_t cudaGraphAddHostNode(NEW_NODE, const cudaHostNodeParams* call) {
  return forward(&Driver::cuGraphAddHostNode, node, graph, after, count,
                 twin<const CUDA_HOST_NODE_PARAMS>(call));
}

cudaError_t cudaGraphAddChildGraphNode(NEW_NODE, cudaGraph_t child) {
  return forward(&Driver::cuGraphAddChildGraphNode, node, graph, after, count, child);
}

cudaError_t cudaGraphAddEventRecordNode(NEW_NODE, cudaEvent_t event) {
  return forward(&Driver::cuGraphAddEventRecordNode, node, graph, after, count, event);
}

cudaError_t cudaGraphAddEventWaitNode(NEW_NODE, cudaEvent_t event) {
  return forward(&Driver::cuGraphAddEventWaitNode, node, graph, after, count, event);
}

cudaError_t cudaGraphAddMemAllocNode(NEW_NODE, cudaMemAllocNodeParams* allocation) {
  return forward(&Driver::cuGraphAddMemAllocNode, node, graph, after, count,
                 twin<CUDA_MEM_ALLOC_NODE_PARAMS>(allocation));
}

cudaError_t cudaGraphAddMemFreeNode(NEW_NODE, void* pointer) {
  return forward(&Driver::cuGraphAddMemFreeNode, node, graph, after, count, addressOf(pointer));
}

cudaError_t cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type) {
  return forward(&Driver::cuGraphNodeGetType, node, twin<CUgraphNodeType>(type));
}

cudaError_t cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch) {
  return guarded([&] {
    const CUDA_KERNEL_NODE_PARAMS same = describeLaunch(deref(launch));
    return driver().cuGraphKernelNodeSetParams(node, &same);
  });
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return guarded([&] {
    const CUDA_KERNEL_NODE_PARAMS same = describeLaunch(deref(launch));
    return driver().cuGraphExecKernelNodeSetParams(executable, node, &same);
  });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return forward(&Driver::cuGraphMemsetNodeSetParams, node,
                 twin<const CUDA_MEMSET_NODE_PARAMS>(fill));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
  return forward(&Driver::cuGraphHostNodeSetParams, node, twin<const CUDA_HOST_NODE_PARAMS>(call));
}

cudaError_t cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemsetParams* fill) {
  return guarded([&] {
    return driver().cuGraphExecMemsetNodeSetParams(
        executable, node, twin<const CUDA_MEMSET_NODE_PARAMS>(fill), currentContext());
  });
}

cudaError_t cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                           const cudaHostNodeParams* call) {
  return forward(&Driver::cuGraphExecHostNodeSetParams, executable, node,
                 twin<const CUDA_HOST_NODE_PARAMS>(call));
}

cudaError_t cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill) {
  return forward(&Driver::cuGraphMemsetNodeGetParams, node, twin<CUDA_MEMSET_NODE_PARAMS>(fill));
}

cudaError_t cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* call) {
  return forward(&Driver::cuGraphHostNodeGetParams, node, twin<CUDA_HOST_NODE_PARAMS>(call));
}

cudaError_t cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node,
                                           cudaMemAllocNodeParams* allocation) {
  return forward(&Driver::cuGraphMemAllocNodeGetParams, node,
                 twin<CUDA_MEM_ALLOC_NODE_PARAMS>(allocation));
}

cudaError_t cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child) {
  return forward(&Driver::cuGraphChildGraphNodeGetGraph, node, child);
}

cudaError_t cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return forward(&Driver::cuGraphEventRecordNodeGetEvent, node, event);
}

cudaError_t cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event) {
  return forward(&Driver::cuGraphEventWaitNodeGetEvent, node, event);
}

cudaError_t cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return forward(&Driver::cuGraphEventRecordNodeSetEvent, node, event);
}

cudaError_t cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event) {
  return forward(&Driver::cuGraphEventWaitNodeSetEvent, node, event);
}

cudaError_t cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaEvent_t event) {
  return forward(&Driver::cuGraphExecEventRecordNodeSetEvent, executable, node, event);
}

cudaError_t cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               cudaEvent_t event) {
  return forward(&Driver::cuGraphExecEventWaitNodeSetEvent, executable, node, event);
}

cudaError_t cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                 cudaGraph_t child) {
  return forward(&Driver::cuGraphExecChildGraphNodeSetParams, executable, node, child);
}

cudaError_t cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters) {
  return guarded([&] {
    CUgraphNodeParams same = describeNode(deref(parameters));
    return current().cuGraphNodeSetParams(node, &same);
  });
}

cudaError_t cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                       cudaGraphNodeParams* parameters) {
  return guarded([&] {
    CUgraphNodeParams same = describeNode(deref(parameters));
    return current().cuGraphExecNodeSetParams(executable, node, &same);
  });
}

cudaError_t cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch) {
  return guarded([&] {
    CUDA_KERNEL_NODE_PARAMS same{};
    check(current().cuGraphKernelNodeGetParams(node, &same));
    deref(launch) = {const_cast<void*>(registry().standInOf(same.func)),
                     {same.gridDimX, same.gridDimY, same.gridDimZ},
                     {same.blockDimX, same.blockDimY, same.blockDimZ},
                     same.sharedMemBytes,
                     same.kernelParams,
                     same.extra};
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return forward(&Driver::cuGraphMemFreeNodeGetParams, node, static_cast<CUdeviceptr*>(pointer));
}

cudaError_t cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            cudaKernelNodeAttrValue* value) {
  return forward(&Driver::cuGraphKernelNodeGetAttribute, node,
                 static_cast<CUkernelNodeAttrID>(attribute), twin<CUkernelNodeAttrValue>(value));
}

cudaError_t cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                            const cudaKernelNodeAttrValue* value) {
  return forward(&Driver::cuGraphKernelNodeSetAttribute, node,
                 static_cast<CUkernelNodeAttrID>(attribute),
                 twin<const CUkernelNodeAttrValue>(value));
}

cudaError_t cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from) {
  return forward(&Driver::cuGraphKernelNodeCopyAttributes, to, from);
}

}  // extern "C"
}  // namespace lockstep::runtime
