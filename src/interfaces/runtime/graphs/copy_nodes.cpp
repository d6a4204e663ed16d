// Copies as nodes of graphs, in their many spellings.
#include <algorithm>

#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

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

extern "C" {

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

cudaError_t cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy) {
  return guarded([&] {
    const CUDA_MEMCPY3D same = describeCopy(deref(copy));
    return current().cuGraphMemcpyNodeSetParams(node, &same);
  });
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

cudaError_t cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy) {
  return guarded([&] {
    CUDA_MEMCPY3D same;
    check(current().cuGraphMemcpyNodeGetParams(node, &same));
    deref(copy) = copyOf(same);
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
