// Allocation, pointer queries and memory pools.
#include <array>

#include "runtime/runtime.h"

namespace lockstep::runtime {
extern "C" {

// Unlike the driver, the runtime accepts a size of 0, and gives a null pointer.

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return guarded([&] {
    const DriverFunctions& functions = current();
    deref(pointer) = nullptr;
    if (bytes != 0) check(functions.cuMemAlloc(asAddress(pointer), bytes));
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height) {
  return guarded([&] {
    deref(pointer) = nullptr;
    deref(pitch) = 0;
    if (width == 0 || height == 0) return;
    check(current().cuMemAllocPitch(asAddress(pointer), pitch, width, height, 4));
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent) {
  return guarded([&] {
    deref(pointer) = {nullptr, 0, extent.width, extent.height};
    size_t rows = 0;
    require(!__builtin_mul_overflow(extent.height, extent.depth, &rows), cudaErrorMemoryAllocation);
    return cudaMallocPitch(&pointer->ptr, &pointer->pitch, extent.width, rows);
  });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  if (bytes == 0) return cudaMalloc(pointer, 0);
  return forward(&Driver::cuMemAllocManaged, asAddress(pointer), bytes, flags);
}

cudaError_t cudaFree(void* pointer) {
  if (pointer == nullptr) return guarded([] { current(); });
  return forward(&Driver::cuMemFree, addressOf(pointer));
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return cudaHostAlloc(pointer, bytes, 0);
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return forward(&Driver::cuMemHostAlloc, pointer, bytes, flags);
}

cudaError_t cudaFreeHost(void* pointer) { return forward(&Driver::cuMemFreeHost, pointer); }

cudaError_t cudaHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return forward(&Driver::cuMemHostRegister, pointer, bytes, flags);
}

cudaError_t cudaHostUnregister(void* pointer) {
  return forward(&Driver::cuMemHostUnregister, pointer);
}

cudaError_t cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags) {
  return forward(&Driver::cuMemHostGetDevicePointer, asAddress(onDevice), onHost, flags);
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* pointer) {
  return forward(&Driver::cuMemHostGetFlags, flags, pointer);
}

cudaError_t cudaMemGetInfo(size_t* available, size_t* total) {
  return forward(&Driver::cuMemGetInfo, available, total);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return guarded([&] {
    cudaPointerAttributes& result = deref(attributes);
    unsigned managed = 0;
    std::array wanted{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                      CU_POINTER_ATTRIBUTE_DEVICE_POINTER, CU_POINTER_ATTRIBUTE_HOST_POINTER,
                      CU_POINTER_ATTRIBUTE_IS_MANAGED};
    std::array<void*, wanted.size()> values{&result.type, &result.device, &result.devicePointer,
                                            &result.hostPointer, &managed};
    check(current().cuPointerGetAttributes(wanted.size(), wanted.data(), values.data(),
                                           addressOf(pointer)));
    if (managed != 0) result.type = cudaMemoryTypeManaged;
    if (result.type != cudaMemoryTypeUnregistered) return;
    result.device = cudaInvalidDeviceId;
    result.hostPointer = const_cast<void*>(pointer);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer, size_t bytes,
                                     unsigned flags) {
  return forward(&Driver::cuStreamAttachMemAsync, stream, addressOf(pointer), bytes, flags);
}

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
