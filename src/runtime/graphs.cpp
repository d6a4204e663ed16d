// Graphs and stream capture.
#include "runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

CUcontext currentContext() {
  CUcontext context = nullptr;
  check(current().cuCtxGetCurrent(&context));
  return context;
}

}  // namespace

#define NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count

extern "C" {

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode) {
  return forward(&Driver::cuStreamBeginCapture, stream, static_cast<CUstreamCaptureMode>(mode));
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return forward(&Driver::cuStreamEndCapture, stream, graph);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status) {
  return forward(&Driver::cuStreamIsCapturing, stream, twin<CUstreamCaptureStatus>(status));
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode) {
  return forward(&Driver::cuThreadExchangeStreamCaptureMode, twin<CUstreamCaptureMode>(mode));
}

cudaError_t cudaGraphCreate(cudaGraph_t* graph, unsigned flags) {
  return forward(&Driver::cuGraphCreate, graph, flags);
}

cudaError_t cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph) {
  return forward(&Driver::cuGraphClone, clone, graph);
}

cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return forward(&Driver::cuGraphDestroy, graph); }

cudaError_t cudaGraphAddEmptyNode(NEW_NODE) {
  return forward(&Driver::cuGraphAddEmptyNode, node, graph, after, count);
}

cudaError_t cudaGraphAddKernelNode(NEW_NODE, const cudaKernelNodeParams* launch) {
  return guarded([&] {
    const CUDA_KERNEL_NODE_PARAMS same = describeLaunch(deref(launch));
    return driver().cuGraphAddKernelNode(node, graph, after, count, &same);
  });
}

cudaError_t cudaGraphAddMemcpyNode(NEW_NODE, const cudaMemcpy3DParms* copy) {
  return guarded([&] {
    const CUDA_MEMCPY3D same = describeCopy(deref(copy));
    return driver().cuGraphAddMemcpyNode(node, graph, after, count, &same, currentContext());
  });
}

cudaError_t cudaGraphAddMemcpyNode1D(NEW_NODE, void* to, const void* from, size_t bytes,
                                     cudaMemcpyKind kind) {
  return guarded([&] {
    const CUDA_MEMCPY3D copy = describeCopy(to, bytes, from, bytes, bytes, 1, kind);
    return driver().cuGraphAddMemcpyNode(node, graph, after, count, &copy, currentContext());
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

cudaError_t cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return forward(&Driver::cuGraphGetNodes, graph, nodes, count);
}

cudaError_t cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count) {
  return forward(&Driver::cuGraphGetRootNodes, graph, nodes, count);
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

cudaError_t cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                                 unsigned long long flags) {
  return cudaGraphInstantiateWithFlags(executable, graph, flags);
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                          unsigned long long flags) {
  return forward(&Driver::cuGraphInstantiateWithFlags, executable, graph, flags);
}

cudaError_t cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaKernelNodeParams* launch) {
  return guarded([&] {
    const CUDA_KERNEL_NODE_PARAMS same = describeLaunch(deref(launch));
    return driver().cuGraphExecKernelNodeSetParams(executable, node, &same);
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  return guarded([&] {
    const CUDA_MEMCPY3D same = describeCopy(deref(copy));
    return current().cuGraphMemcpyNodeSetParams(node, &same);
  });
}

cudaError_t cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill) {
  return forward(&Driver::cuGraphMemsetNodeSetParams, node,
                 twin<const CUDA_MEMSET_NODE_PARAMS>(fill));
}

cudaError_t cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call) {
  return forward(&Driver::cuGraphHostNodeSetParams, node, twin<const CUDA_HOST_NODE_PARAMS>(call));
}

cudaError_t cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                             const cudaMemcpy3DParms* copy) {
  return guarded([&] {
    const CUDA_MEMCPY3D same = describeCopy(deref(copy));
    return driver().cuGraphExecMemcpyNodeSetParams(executable, node, &same, currentContext());
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                               void* to, const void* from, size_t bytes,
                                               cudaMemcpyKind kind) {
  return guarded([&] {
    const CUDA_MEMCPY3D copy = describeCopy(to, bytes, from, bytes, bytes, 1, kind);
    return driver().cuGraphExecMemcpyNodeSetParams(executable, node, &copy, currentContext());
  });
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

cudaError_t cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                                cudaGraphExecUpdateResultInfo* result) {
  return forward(&Driver::cuGraphExecUpdate, executable, graph,
                 twin<CUgraphExecUpdateResultInfo>(result));
}

cudaError_t cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream) {
  return forward(&Driver::cuGraphUpload, executable, stream);
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream) {
  return forward(&Driver::cuGraphLaunch, executable, stream);
}

cudaError_t cudaGraphExecDestroy(cudaGraphExec_t executable) {
  return forward(&Driver::cuGraphExecDestroy, executable);
}

cudaError_t cudaDeviceGraphMemTrim(int device) {
  return forward(&Driver::cuDeviceGraphMemTrim, device);
}

}  // extern "C"
}  // namespace lockstep::runtime
