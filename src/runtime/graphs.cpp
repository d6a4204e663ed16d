// Graphs and stream capture.
#include <bit>

#include "runtime/descriptions.h"
#include "runtime/registry.h"

namespace lockstep::runtime {
namespace {

CUcontext currentContext() {
  CUcontext context = nullptr;
  check(current().cuCtxGetCurrent(&context));
  return context;
}

CUgraphNodeParams describeNode(const cudaGraphNodeParams& node) {
  auto same = std::bit_cast<CUgraphNodeParams>(node);
  if (node.type == cudaGraphNodeTypeKernel) same.kernel = describeLaunch(node.kernel);
  if (node.type == cudaGraphNodeTypeMemset) same.memset.ctx = currentContext();
  if (node.type == cudaGraphNodeTypeMemcpy)
    same.memcpy = {0, 0, currentContext(), describeCopy(node.memcpy.copyParams)};
  return same;
}

cudaMemcpy3DParms copyOf(const CUDA_MEMCPY3D& same) {
  cudaMemcpy3DParms copy{.kind = cudaMemcpyDefault};
  const auto setEnd = [&](cudaArray_t& array, cudaPitchedPtr& rows, CUmemorytype type,
                          CUarray itsArray, const void* host, CUdeviceptr device) {
    if (type == CU_MEMORYTYPE_ARRAY) {
      array = reinterpret_cast<cudaArray_t>(itsArray);
      return texelBytesOf(array);
    }
    rows.ptr = reinterpret_cast<void*>(type == CU_MEMORYTYPE_HOST ? addressOf(host) : device);
    return size_t{1};
  };
  copy.srcPtr = {nullptr, same.srcPitch, same.WidthInBytes, same.srcHeight};
  copy.dstPtr = {nullptr, same.dstPitch, same.WidthInBytes, same.dstHeight};
  const size_t from = setEnd(copy.srcArray, copy.srcPtr, same.srcMemoryType, same.srcArray,
                             same.srcHost, same.srcDevice);
  const size_t to = setEnd(copy.dstArray, copy.dstPtr, same.dstMemoryType, same.dstArray,
                           same.dstHost, same.dstDevice);
  copy.srcPos = {same.srcXInBytes / from, same.srcY, same.srcZ};
  copy.dstPos = {same.dstXInBytes / to, same.dstY, same.dstZ};
  copy.extent = {same.WidthInBytes / std::max(from, to), same.Height, same.Depth};
  return copy;
}

}  // namespace

cudaError_t addNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                    const cudaGraphEdgeData* edges, size_t count, cudaGraphNodeParams* parameters) {
  return guarded([&] {
    CUgraphNodeParams same = describeNode(deref(parameters));
    check(current().cuGraphAddNode(node, graph, after, twin<const CUgraphEdgeData>(edges), count,
                                   &same));
    if (parameters->type == cudaGraphNodeTypeMemAlloc)
      *asAddress(&parameters->alloc.dptr) = same.alloc.dptr;
  });
}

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

cudaError_t cudaGraphDestroyNode(cudaGraphNode_t node) {
  return forward(&Driver::cuGraphDestroyNode, node);
}

cudaError_t cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original,
                                     cudaGraph_t clone) {
  return forward(&Driver::cuGraphNodeFindInClone, node, original, clone);
}

cudaError_t cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags) {
  return forward(&Driver::cuGraphDebugDotPrint, graph, path, flags);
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

cudaError_t cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned enabled) {
  return forward(&Driver::cuGraphNodeSetEnabled, executable, node, enabled);
}

cudaError_t cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node,
                                    unsigned* enabled) {
  return forward(&Driver::cuGraphNodeGetEnabled, executable, node, enabled);
}

cudaError_t cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                           cudaGraphInstantiateParams* parameters) {
  return forward(&Driver::cuGraphInstantiateWithParams, executable, graph,
                 twin<CUDA_GRAPH_INSTANTIATE_PARAMS>(parameters));
}

cudaError_t cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return forward(&Driver::cuDeviceGetGraphMemAttribute, device,
                 static_cast<CUgraphMem_attribute>(attribute), value);
}

cudaError_t cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute,
                                           void* value) {
  return forward(&Driver::cuDeviceSetGraphMemAttribute, device,
                 static_cast<CUgraphMem_attribute>(attribute), value);
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t* after,
                                          const cudaGraphEdgeData* edges, size_t count,
                                          cudaStreamCaptureMode mode) {
  return forward(&Driver::cuStreamBeginCaptureToGraph, stream, graph, after,
                 twin<const CUgraphEdgeData>(edges), count, static_cast<CUstreamCaptureMode>(mode));
}

cudaError_t cudaGraphAddMemcpyNodeToSymbol(NEW_NODE, const void* symbol, const void* from,
                                           size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return guarded([&] {
    return cudaGraphAddMemcpyNode1D(
        node, graph, after, count,
        partOfVariable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), from, bytes, kind);
  });
}

cudaError_t cudaGraphAddMemcpyNodeFromSymbol(NEW_NODE, void* to, const void* symbol, size_t bytes,
                                             size_t offset, cudaMemcpyKind kind) {
  return guarded([&] {
    return cudaGraphAddMemcpyNode1D(
        node, graph, after, count, to,
        partOfVariable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost), bytes, kind);
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                                 const void* from, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return guarded([&] {
    return cudaGraphMemcpyNodeSetParams1D(
        node, partOfVariable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), from, bytes,
        kind);
  });
}

cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to,
                                                   const void* symbol, size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return guarded([&] {
    return cudaGraphMemcpyNodeSetParams1D(
        node, to, partOfVariable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost), bytes, kind);
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const void* symbol,
                                                     const void* from, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return guarded([&] {
    return cudaGraphExecMemcpyNodeSetParams1D(
        executable, node, partOfVariable(symbol, bytes, offset, kind, cudaMemcpyHostToDevice), from,
        bytes, kind);
  });
}

cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void* to,
                                                       const void* symbol, size_t bytes,
                                                       size_t offset, cudaMemcpyKind kind) {
  return guarded([&] {
    return cudaGraphExecMemcpyNodeSetParams1D(
        executable, node, to, partOfVariable(symbol, bytes, offset, kind, cudaMemcpyDeviceToHost),
        bytes, kind);
  });
}

cudaError_t cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                           size_t bytes, cudaMemcpyKind kind) {
  return guarded([&] {
    const CUDA_MEMCPY3D copy = describeCopy(to, bytes, from, bytes, bytes, 1, kind);
    return current().cuGraphMemcpyNodeSetParams(node, &copy);
  });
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

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return guarded([&] {
    CUDA_MEMCPY3D same;
    check(current().cuGraphMemcpyNodeGetParams(node, &same));
    deref(copy) = copyOf(same);
  });
}

cudaError_t cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer) {
  return forward(&Driver::cuGraphMemFreeNodeGetParams, node, static_cast<CUdeviceptr*>(pointer));
}

}  // extern "C"
}  // namespace lockstep::runtime
