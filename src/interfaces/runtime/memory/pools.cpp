// Stream-ordered allocation and its pools.
#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream) {
  return forward(&Driver::cuMemAllocAsync, asAddress(pointer), bytes, stream);
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                                    cudaStream_t stream) {
  return forward(&Driver::cuMemAllocFromPoolAsync, asAddress(pointer), bytes, pool, stream);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return forward(&Driver::cuMemFreeAsync, addressOf(pointer), stream);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return forward(&Driver::cuMemPoolCreate, pool, twin<const CUmemPoolProps>(properties));
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return forward(&Driver::cuMemPoolDestroy, pool);
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes) {
  return forward(&Driver::cuMemPoolTrimTo, pool, bytes);
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return forward(&Driver::cuMemPoolGetAttribute, pool, static_cast<CUmemPool_attribute>(attribute),
                 value);
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value) {
  return forward(&Driver::cuMemPoolSetAttribute, pool, static_cast<CUmemPool_attribute>(attribute),
                 value);
}

cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access,
                                 size_t count) {
  return forward(&Driver::cuMemPoolSetAccess, pool, twin<const CUmemAccessDesc>(access), count);
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return forward(&Driver::cuDeviceGetDefaultMemPool, pool, device);
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return forward(&Driver::cuDeviceGetMemPool, pool, device);
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return forward(&Driver::cuDeviceSetMemPool, device, pool);
}

cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                                 cudaMemLocation* location) {
  return forward(&Driver::cuMemPoolGetAccess, twin<CUmemAccess_flags>(flags), pool,
                 twin<CUmemLocation>(location));
}

cudaError_t cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                                     cudaMemAllocationType type) {
  return forward(&Driver::cuMemGetDefaultMemPool, pool, twin<CUmemLocation>(location),
                 static_cast<CUmemAllocationType>(type));
}

cudaError_t cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                              cudaMemAllocationType type) {
  return forward(&Driver::cuMemGetMemPool, pool, twin<CUmemLocation>(location),
                 static_cast<CUmemAllocationType>(type));
}

cudaError_t cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type,
                              cudaMemPool_t pool) {
  return forward(&Driver::cuMemSetMemPool, twin<CUmemLocation>(location),
                 static_cast<CUmemAllocationType>(type), pool);
}

}  // extern "C"
}  // namespace lockstep::runtime
