// Allocation, and asking about pointers.
#include <array>

#include "interfaces/runtime/runtime.h"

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

cudaError_t cudaMemPrefetchBatchAsync(void** pointers, size_t* bytes, size_t count,
                                      cudaMemLocation* locations, size_t* firstUses,
                                      size_t locationCount, unsigned long long flags,
                                      cudaStream_t stream) {
  return forward(&Driver::cuMemPrefetchBatchAsync, asAddress(pointers), bytes, count,
                 twin<CUmemLocation>(locations), firstUses, locationCount, flags, stream);
}

cudaError_t cudaMemRangeGetAttribute(void* value, size_t valueBytes,
                                     cudaMemRangeAttribute attribute, const void* pointer,
                                     size_t bytes) {
  return cudaMemRangeGetAttributes(&value, &valueBytes, &attribute, 1, pointer, bytes);
}

cudaError_t cudaMemRangeGetAttributes(void** values, size_t* valueBytes,
                                      cudaMemRangeAttribute* attributes, size_t count,
                                      const void* pointer, size_t bytes) {
  return forward(&Driver::cuMemRangeGetAttributes, values, valueBytes,
                 twin<CUmem_range_attribute>(attributes), count, addressOf(pointer), bytes);
}

}  // extern "C"
}  // namespace lockstep::runtime
