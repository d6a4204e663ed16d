// HIP's own calls on memory.
#include <hip/hip_runtime_api.h>

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
namespace {

/// The driver has no mask, but the value can stand in for one in the tests of bits.
template <class Word>
hipError_t waitFor(auto wait, hipStream_t stream, void* pointer, Word value, unsigned flags,
                   Word mask) {
  if (flags <= hipStreamWaitValueEq && ~mask != 0)
    return refuse("masks in comparisons that a stream waits for");
  return forward(wait, stream, addressOf(pointer),
                 flags == hipStreamWaitValueNor ? value | ~mask : value & mask, flags);
}

}  // namespace

extern "C" {

// Unlike CUDA, HIP gives a null pointer for no bytes.
hipError_t hipMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return bytes == 0 ? cudaMalloc(pointer, 0) : cudaMallocManaged(pointer, bytes, flags);
}

hipError_t hipHostMalloc(void** pointer, size_t bytes, unsigned flags) {
  return cudaHostAlloc(
      pointer, bytes,
      flags & ~(hipHostMallocNumaUser | hipHostMallocCoherent | hipHostMallocNonCoherent));
}

hipError_t hipHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return hipHostMalloc(pointer, bytes, flags);
}

#define COPIES(direction, From, kind)                                                              \
  hipError_t hipMemcpy##direction(void* to, From* from, size_t bytes) {                            \
    return cudaMemcpy(to, from, bytes, kind);                                                      \
  }                                                                                                \
  hipError_t hipMemcpy##direction##Async(void* to, From* from, size_t bytes, hipStream_t stream) { \
    return cudaMemcpyAsync(to, from, bytes, kind, stream);                                         \
  }
COPIES(HtoD, const void, cudaMemcpyHostToDevice)
COPIES(DtoH, void, cudaMemcpyDeviceToHost)
COPIES(DtoD, void, cudaMemcpyDeviceToDevice)

hipError_t hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count) {
  return cudaMemset(to, value, count);
}

hipError_t hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count,
                            hipStream_t stream) {
  return cudaMemsetAsync(to, value, count, stream);
}

hipError_t hipMemsetD32(hipDeviceptr_t to, int value, size_t count) {
  return forward(&Driver::cuMemsetD32, addressOf(to), value, count);
}

hipError_t hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t address) {
  return forward(&Driver::cuMemGetAddressRange, asAddress(base), bytes, addressOf(address));
}

hipError_t hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count) {
  return forward(&Driver::cuMemsetD16, addressOf(to), value, count);
}

hipError_t hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                             hipStream_t stream) {
  return forward(&Driver::cuMemsetD16Async, addressOf(to), value, count, stream);
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  return forward(&Driver::cuMemsetD32Async, addressOf(to), value, count, stream);
}

hipError_t hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                               hipStream_t stream) {
  const hipError_t error = cudaMemcpyAsync(to, from, bytes, kind, stream);
  return error != hipSuccess ? error : cudaStreamSynchronize(stream);
}

hipError_t hipMemAllocPitch(hipDeviceptr_t* address, size_t* pitch, size_t width, size_t height,
                            unsigned elementBytes) {
  return forward(&Driver::cuMemAllocPitch, asAddress(address), pitch, width, height, elementBytes);
}

hipError_t hipPointerGetAttribute(void* value, hipPointer_attribute attribute,
                                  hipDeviceptr_t address) {
  return forward(&Driver::cuPointerGetAttribute, value, static_cast<CUpointer_attribute>(attribute),
                 addressOf(address));
}

hipError_t hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value,
                                 unsigned flags) {
  return forward(&Driver::cuStreamWriteValue32, stream, addressOf(pointer), value, flags);
}

hipError_t hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value,
                                 unsigned flags) {
  return forward(&Driver::cuStreamWriteValue64, stream, addressOf(pointer), value, flags);
}

hipError_t hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, hipStream_t stream) {
  return forward(&Driver::cuMemPrefetchAsync, addressOf(pointer), bytes, locationOf(device), 0,
                 stream);
}

// All memory is coherent here, whatever its grain.
hipError_t hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device) {
  if (advice == hipMemAdviseSetCoarseGrain || advice == hipMemAdviseUnsetCoarseGrain) {
    int unused = 0;
    return cudaMemRangeGetAttribute(&unused, sizeof unused, cudaMemRangeAttributeReadMostly,
                                    pointer, bytes);
  }
  return forward(&Driver::cuMemAdvise, addressOf(pointer), bytes, static_cast<CUmem_advise>(advice),
                 locationOf(device));
}

// The flags make memory that the host can use too, as it can all of the virtual GPU's.
hipError_t hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    require(flags <= hipDeviceMallocUncached);
    if (flags != hipDeviceMallocDefault && !driverLibrary().isVirtual)
      return refuse("AMD's kinds of memory on NVIDIA's GPUs");
    return cudaMalloc(pointer, bytes);
  });
}

hipError_t hipMemPtrGetInfo(void* pointer, size_t* bytes) {
  return hipPointerGetAttribute(bytes, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, pointer);
}

hipError_t hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer) {
  return guarded([&] {
    cudaPointerAttributes found{};
    const cudaError_t error = cudaPointerGetAttributes(&found, pointer);
    deref(attributes) = {{static_cast<hipMemoryType>(found.type)},
                         found.device,
                         found.devicePointer,
                         found.hostPointer,
                         found.type == cudaMemoryTypeManaged ? 1 : 0,
                         0};
    // Memory that was only registered has no such flags.
    if (found.type == cudaMemoryTypeHost)
      driver().cuMemHostGetFlags(&attributes->allocationFlags, found.hostPointer);
    return error;
  });
}

hipError_t hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned flags,
                                uint32_t mask) {
  return waitFor(&Driver::cuStreamWaitValue32, stream, pointer, value, flags, mask);
}

hipError_t hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned flags,
                                uint64_t mask) {
  return waitFor(&Driver::cuStreamWaitValue64, stream, pointer, value, flags, mask);
}

hipError_t hipMemGetAllocationGranularity(size_t* bytes, const hipMemAllocationProp* properties,
                                          hipMemAllocationGranularity_flags kind) {
  return forward(&Driver::cuMemGetAllocationGranularity, bytes,
                 twin<const CUmemAllocationProp>(properties),
                 static_cast<CUmemAllocationGranularity_flags>(kind));
}

hipError_t hipMemAddressReserve(void** pointer, size_t bytes, size_t alignment, void* hint,
                                unsigned long long flags) {
  return forward(&Driver::cuMemAddressReserve, asAddress(pointer), bytes, alignment,
                 addressOf(hint), flags);
}

hipError_t hipMemAddressFree(void* pointer, size_t bytes) {
  return forward(&Driver::cuMemAddressFree, addressOf(pointer), bytes);
}

hipError_t hipMemCreate(hipMemGenericAllocationHandle_t* memory, size_t bytes,
                        const hipMemAllocationProp* properties, unsigned long long flags) {
  return forward(&Driver::cuMemCreate, twin<CUmemGenericAllocationHandle>(memory), bytes,
                 twin<const CUmemAllocationProp>(properties), flags);
}

hipError_t hipMemRelease(hipMemGenericAllocationHandle_t memory) {
  return forward(&Driver::cuMemRelease, addressOf(memory));
}

hipError_t hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* memory, void* pointer) {
  return forward(&Driver::cuMemRetainAllocationHandle, twin<CUmemGenericAllocationHandle>(memory),
                 pointer);
}

hipError_t hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                                   hipMemGenericAllocationHandle_t memory) {
  return forward(&Driver::cuMemGetAllocationPropertiesFromHandle,
                 twin<CUmemAllocationProp>(properties), addressOf(memory));
}

hipError_t hipMemMap(void* pointer, size_t bytes, size_t offset,
                     hipMemGenericAllocationHandle_t memory, unsigned long long flags) {
  return forward(&Driver::cuMemMap, addressOf(pointer), bytes, offset, addressOf(memory), flags);
}

hipError_t hipMemUnmap(void* pointer, size_t bytes) {
  return forward(&Driver::cuMemUnmap, addressOf(pointer), bytes);
}

hipError_t hipMemSetAccess(void* pointer, size_t bytes, const hipMemAccessDesc* access,
                           size_t count) {
  return forward(&Driver::cuMemSetAccess, addressOf(pointer), bytes,
                 twin<const CUmemAccessDesc>(access), count);
}

hipError_t hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location,
                           void* pointer) {
  return forward(&Driver::cuMemGetAccess, flags, twin<const CUmemLocation>(location),
                 addressOf(pointer));
}

}  // extern "C"
}  // namespace lockstep::runtime
