// The runtime API's descriptions of work, in the driver's terms.
#pragma once

#include <optional>

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {

/// A stream for an asynchronous call; none for one that blocks.
using Async = std::optional<cudaStream_t>;

CUresult copyBox(const CUDA_MEMCPY3D& copy, Async stream);

/// Where an array takes part, widths count its texels.
CUDA_MEMCPY3D describeCopy(cudaMemcpy3DParms copy);
CUDA_MEMCPY3D describeCopyInBytes(const cudaMemcpy3DParms& copy);

CUDA_MEMCPY3D describeCopy(void* to, size_t toPitch, const void* from, size_t fromPitch,
                           size_t width, size_t height, cudaMemcpyKind kind);

/// `hostKind` is the direction that this copy has when its other end is on the host.
void* partOfVariable(const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                     cudaMemcpyKind hostKind);

inline CUarray driverArray(cudaArray_const_t array) {
  return reinterpret_cast<CUarray>(const_cast<cudaArray_t>(array));
}

size_t texelBytesOf(cudaArray_const_t array);

struct TexelFormat {
  CUarray_format format;
  unsigned channels;
};

TexelFormat describeFormat(const cudaChannelFormatDesc& channels);
cudaChannelFormatDesc channelsOf(TexelFormat format);
cudaChannelFormatDesc channelsOf(cudaArray_const_t array);

CUDA_KERNEL_NODE_PARAMS describeLaunch(const cudaKernelNodeParams& launch);

CUgraphNodeParams describeNode(const cudaGraphNodeParams& node);

}  // namespace lockstep::runtime

/// The first parameters of each function that adds a node to a graph.
#define NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count
