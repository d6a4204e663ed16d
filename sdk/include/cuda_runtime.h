// The CUDA runtime API, with the overloads that C++ adds to the C functions.
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "channel_descriptor.h"
#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"

static __inline__ cudaPitchedPtr make_cudaPitchedPtr(void* pointer, size_t pitch, size_t width,
                                                     size_t height) {
  cudaPitchedPtr result = {pointer, pitch, width, height};
  return result;
}

static __inline__ cudaExtent make_cudaExtent(size_t width, size_t height, size_t depth) {
  cudaExtent result = {width, height, depth};
  return result;
}

static __inline__ cudaPos make_cudaPos(size_t x, size_t y, size_t z) {
  cudaPos result = {x, y, z};
  return result;
}

#ifdef __cplusplus

#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
// The compiler turns <<<...>>> into a call of this.
extern "C" __LOCKSTEP_API unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block,
                                                               size_t sharedBytes = 0,
                                                               cudaStream_t stream = 0);
#endif

// NVIDIA's driver supplies this to kernels. On the virtual GPU, a handle is the condition's
// address.
#if defined(__LOCKSTEP_SINGLE_SOURCE__) && defined(__LOCKSTEP_AMDGCN__)
__device__ inline void cudaGraphSetConditional(cudaGraphConditionalHandle handle, unsigned value) {
  *reinterpret_cast<volatile unsigned*>(handle) = value;
}
#elif defined(__LOCKSTEP_SINGLE_SOURCE__)
extern "C" __device__ void cudaGraphSetConditional(cudaGraphConditionalHandle handle,
                                                   unsigned value);
#endif

// Typed pointers

template <class T>
cudaError_t cudaMalloc(T** pointer, size_t bytes) {
  return cudaMalloc((void**)pointer, bytes);
}

template <class T>
cudaError_t cudaMallocPitch(T** pointer, size_t* pitch, size_t width, size_t height) {
  return cudaMallocPitch((void**)pointer, pitch, width, height);
}

template <class T>
cudaError_t cudaMallocManaged(T** pointer, size_t bytes, unsigned flags = cudaMemAttachGlobal) {
  return cudaMallocManaged((void**)pointer, bytes, flags);
}

template <class T>
cudaError_t cudaMallocHost(T** pointer, size_t bytes, unsigned flags = 0) {
  return cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
cudaError_t cudaHostAlloc(T** pointer, size_t bytes, unsigned flags) {
  return cudaHostAlloc((void**)pointer, bytes, flags);
}

template <class T>
cudaError_t cudaHostGetDevicePointer(T** onDevice, void* onHost, unsigned flags) {
  return cudaHostGetDevicePointer((void**)onDevice, onHost, flags);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaStream_t stream) {
  return cudaMallocAsync((void**)pointer, bytes, stream);
}

template <class T>
cudaError_t cudaMallocAsync(T** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class T>
cudaError_t cudaMallocFromPoolAsync(T** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return cudaMallocFromPoolAsync((void**)pointer, bytes, pool, stream);
}

template <class To, class From>
cudaError_t cudaMemcpyBatchAsync(To* const* to, From* const* from, const size_t* bytes,
                                 size_t count, cudaMemcpyAttributes* attributes, size_t* firstUses,
                                 size_t attributeCount, cudaStream_t stream) {
  return cudaMemcpyBatchAsync((void* const*)to, (const void* const*)from, bytes, count, attributes,
                              firstUses, attributeCount, stream);
}

template <class To, class From>
cudaError_t cudaMemcpyBatchAsync(To* const* to, From* const* from, const size_t* bytes,
                                 size_t count, cudaMemcpyAttributes attributes,
                                 cudaStream_t stream) {
  size_t firstUse = 0;
  return cudaMemcpyBatchAsync(to, from, bytes, count, &attributes, &firstUse, 1, stream);
}

template <class T>
cudaError_t cudaMemPrefetchBatchAsync(T** pointers, size_t* bytes, size_t count,
                                      cudaMemLocation* locations, size_t* firstUses,
                                      size_t locationCount, unsigned long long flags,
                                      cudaStream_t stream) {
  return cudaMemPrefetchBatchAsync((void**)pointers, bytes, count, locations, firstUses,
                                   locationCount, flags, stream);
}

template <class T>
cudaError_t cudaMemPrefetchBatchAsync(T** pointers, size_t* bytes, size_t count,
                                      cudaMemLocation location, unsigned long long flags,
                                      cudaStream_t stream) {
  size_t firstUse = 0;
  return cudaMemPrefetchBatchAsync(pointers, bytes, count, &location, &firstUse, 1, flags, stream);
}

template <class T>
cudaError_t cudaUserObjectCreate(cudaUserObject_t* object, T* owned, unsigned count,
                                 unsigned flags) {
  return cudaUserObjectCreate(
      object, owned, [](void* data) { delete static_cast<T*>(data); }, count, flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t* event, unsigned flags) {
  return cudaEventCreateWithFlags(event, flags);
}

// Device variables by name

template <class T>
cudaError_t cudaGetSymbolAddress(void** pointer, const T& symbol) {
  return cudaGetSymbolAddress(pointer, (const void*)&symbol);
}

template <class T>
cudaError_t cudaGetSymbolSize(size_t* bytes, const T& symbol) {
  return cudaGetSymbolSize(bytes, (const void*)&symbol);
}

template <class T>
cudaError_t cudaMemcpyToSymbol(const T& symbol, const void* from, size_t bytes, size_t offset = 0,
                               cudaMemcpyKind kind = cudaMemcpyHostToDevice) {
  return cudaMemcpyToSymbol((const void*)&symbol, from, bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyFromSymbol(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                 cudaMemcpyKind kind = cudaMemcpyDeviceToHost) {
  return cudaMemcpyFromSymbol(to, (const void*)&symbol, bytes, offset, kind);
}

template <class T>
cudaError_t cudaMemcpyToSymbolAsync(const T& symbol, const void* from, size_t bytes,
                                    size_t offset = 0, cudaMemcpyKind kind = cudaMemcpyHostToDevice,
                                    cudaStream_t stream = 0) {
  return cudaMemcpyToSymbolAsync((const void*)&symbol, from, bytes, offset, kind, stream);
}

template <class T>
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const T& symbol, size_t bytes, size_t offset = 0,
                                      cudaMemcpyKind kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t stream = 0) {
  return cudaMemcpyFromSymbolAsync(to, (const void*)&symbol, bytes, offset, kind, stream);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeToSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                           const cudaGraphNode_t* after, size_t count,
                                           const T& symbol, const void* from, size_t bytes,
                                           size_t offset, cudaMemcpyKind kind) {
  return cudaGraphAddMemcpyNodeToSymbol(node, graph, after, count, (const void*)&symbol, from,
                                        bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphAddMemcpyNodeFromSymbol(cudaGraphNode_t* node, cudaGraph_t graph,
                                             const cudaGraphNode_t* after, size_t count, void* to,
                                             const T& symbol, size_t bytes, size_t offset,
                                             cudaMemcpyKind kind) {
  return cudaGraphAddMemcpyNodeFromSymbol(node, graph, after, count, to, (const void*)&symbol,
                                          bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const T& symbol,
                                                 const void* from, size_t bytes, size_t offset,
                                                 cudaMemcpyKind kind) {
  return cudaGraphMemcpyNodeSetParamsToSymbol(node, (const void*)&symbol, from, bytes, offset,
                                              kind);
}

template <class T>
cudaError_t cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const T& symbol,
                                                   size_t bytes, size_t offset,
                                                   cudaMemcpyKind kind) {
  return cudaGraphMemcpyNodeSetParamsFromSymbol(node, to, (const void*)&symbol, bytes, offset,
                                                kind);
}

template <class T>
cudaError_t cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable,
                                                     cudaGraphNode_t node, const T& symbol,
                                                     const void* from, size_t bytes, size_t offset,
                                                     cudaMemcpyKind kind) {
  return cudaGraphExecMemcpyNodeSetParamsToSymbol(executable, node, (const void*)&symbol, from,
                                                  bytes, offset, kind);
}

template <class T>
cudaError_t cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable,
                                                       cudaGraphNode_t node, void* to,
                                                       const T& symbol, size_t bytes, size_t offset,
                                                       cudaMemcpyKind kind) {
  return cudaGraphExecMemcpyNodeSetParamsFromSymbol(executable, node, to, (const void*)&symbol,
                                                    bytes, offset, kind);
}

// Kernels by name

template <class T>
cudaError_t cudaLaunchKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchKernel((const void*)kernel, grid, block, arguments, sharedBytes, stream);
}

template <class T>
cudaError_t cudaLaunchCooperativeKernel(T* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes = 0, cudaStream_t stream = 0) {
  return cudaLaunchCooperativeKernel((const void*)kernel, grid, block, arguments, sharedBytes,
                                     stream);
}

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               Arguments&&... arguments) {
  // The call converts each argument to its parameter's type.
  return [&](Parameters... converted) {
    void* addresses[] = {(void*)&converted..., nullptr};
    return cudaLaunchKernelExC(config, (const void*)kernel, addresses);
  }(static_cast<Arguments&&>(arguments)...);
}

template <class T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, T* kernel) {
  return cudaFuncGetAttributes(attributes, (const void*)kernel);
}

template <class T>
cudaError_t cudaFuncSetAttribute(T* kernel, cudaFuncAttribute attribute, int value) {
  return cudaFuncSetAttribute((const void*)kernel, attribute, value);
}

template <class T>
cudaError_t cudaFuncSetCacheConfig(T* kernel, cudaFuncCache preference) {
  return cudaFuncSetCacheConfig((const void*)kernel, preference);
}

template <class T>
cudaError_t cudaFuncSetSharedMemConfig(T* kernel, cudaSharedMemConfig config) {
  return cudaFuncSetSharedMemConfig((const void*)kernel, config);
}

template <class T>
cudaError_t cudaGetKernel(cudaKernel_t* handle, T* kernel) {
  return cudaGetKernel(handle, (const void*)kernel);
}

template <class T>
cudaError_t cudaFuncGetName(const char** name, T* kernel) {
  return cudaFuncGetName(name, (const void*)kernel);
}

// Occupancy

template <class T>
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, T* kernel,
                                           const cudaLaunchConfig_t* config) {
  return cudaOccupancyMaxActiveClusters(clusters, (const void*)kernel, config);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, T* kernel,
                                                 const cudaLaunchConfig_t* config) {
  return cudaOccupancyMaxPotentialClusterSize(blocks, (const void*)kernel, config);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, T kernel, int threads,
                                                          size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void*)kernel, threads,
                                                       sharedBytes);
}

template <class T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, T kernel,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned flags) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void*)kernel,
                                                                threads, sharedBytes, flags);
}

template <class T>
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, T* kernel, int blocks,
                                                      int threads) {
  return cudaOccupancyAvailableDynamicSMemPerBlock(bytes, (const void*)kernel, blocks, threads);
}

/// Finds the largest block that keeps the most threads resident, and a grid that fills the device.
template <class SharedBytesOf, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int* gridSize, int* blockSize, T kernel,
                                                           SharedBytesOf sharedBytesOf,
                                                           int blockSizeLimit = 0) {
  if (!gridSize || !blockSize || blockSizeLimit < 0) return cudaErrorInvalidValue;
  int device = 0, lanes = 0, processors = 0;
  cudaFuncAttributes attributes;
  cudaError_t error = cudaGetDevice(&device);
  if (!error) error = cudaFuncGetAttributes(&attributes, (const void*)kernel);
  if (!error) error = cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, device);
  if (!error) error = cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, device);
  if (error) return error;

  int threads = attributes.maxThreadsPerBlock, mostResident = 0;
  if (blockSizeLimit != 0 && blockSizeLimit < threads) threads = blockSizeLimit;
  *gridSize = *blockSize = 0;
  for (; threads > 0; threads = (threads - 1) / lanes * lanes) {
    int blocks = 0;
    error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, (const void*)kernel, threads,
                                                          sharedBytesOf(threads));
    if (error) return error;
    if (blocks * threads <= mostResident) continue;
    mostResident = blocks * threads;
    *gridSize = blocks * processors;
    *blockSize = threads;
  }
  return cudaSuccess;
}

template <class SharedBytesOf, class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int* gridSize, int* blockSize,
                                                                    T kernel,
                                                                    SharedBytesOf sharedBytesOf,
                                                                    int blockSizeLimit = 0,
                                                                    unsigned /*flags*/ = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(gridSize, blockSize, kernel, sharedBytesOf,
                                                        blockSizeLimit);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, T kernel,
                                               size_t sharedBytes = 0, int blockSizeLimit = 0) {
  return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
      gridSize, blockSize, kernel, [=](int) { return sharedBytes; }, blockSizeLimit);
}

template <class T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize, T kernel,
                                                        size_t sharedBytes = 0,
                                                        int blockSizeLimit = 0,
                                                        unsigned /*flags*/ = 0) {
  return cudaOccupancyMaxPotentialBlockSize(gridSize, blockSize, kernel, sharedBytes,
                                            blockSizeLimit);
}

#include "lockstep/runtime_earlier_forms.h"

#endif
#endif
