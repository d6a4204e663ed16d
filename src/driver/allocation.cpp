// Allocating memory, and asking about pointers.
#include "driver/allocation.h"

#include <algorithm>
#include <cstring>

#include "driver/capture.h"
#include "driver/pools.h"
#include "support/bits.h"

namespace lockstep::driver {
namespace {

using device::addressOf;
using device::Allocation;
using device::MemoryKind;

constexpr uint64_t kPitchAlignment = 512;

CUdeviceptr allocate(uint64_t bytes, MemoryKind kind, unsigned flags = 0) {
  device::Context& owner = currentContext().work();
  require(bytes != 0);
  requireSafeDuringCaptures(boundContext());
  return owner.device().memory().allocate(
      {.size = bytes, .kind = kind, .flags = flags, .owner = &owner});
}

Allocation hostAllocationAt(const void* pointer) {
  Allocation allocation = allocationAt(addressOf(pointer));
  require(isHostMemory(allocation.kind));
  return allocation;
}

/// For the calls that only advise on where managed memory should be. Here it is in one place.
void requireManaged(CUdeviceptr address, uint64_t bytes) {
  const Allocation allocation = allocationAt(address);
  require(allocation.kind == MemoryKind::Managed || allocation.kind == MemoryKind::Module);
  require(bytes == 0 || allocation.contains(address, bytes));
}

CUcontext contextOf(const Allocation& allocation) {
  for (const auto& context : driver().contexts.all()) {
    if (&context->work() == allocation.owner) return context->handle();
  }
  return nullptr;
}

struct AttributeValue {
  uint64_t bits;
  size_t bytes;
};

AttributeValue attributeOf(CUpointer_attribute attribute, const Allocation& allocation,
                           CUdeviceptr address) {
  const bool onHost = isHostMemory(allocation.kind);
  const bool managed = allocation.kind == MemoryKind::Managed;
  switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
      return {addressOf(contextOf(allocation)), 8};
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      return {onHost ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE, 4};
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
      return {address, 8};
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
      return {onHost || managed ? address : 0, 8};
    case CU_POINTER_ATTRIBUTE_BUFFER_ID:
    case CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID:
      return {allocation.id, 8};
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
      return {managed ? 1U : 0U, 4};
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return {allocation.address, 8};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return {allocation.size, 8};
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return {1, 4};
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return {
          allocation.writable ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ,
          4};
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return {addressOf(driver().poolOfAllocation.find(allocation.address).get()), 8};
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
      return {0, 4};
    default:
      throw ApiError{CUDA_ERROR_INVALID_VALUE};
  }
}

void store(void* destination, AttributeValue value) {
  require(destination != nullptr);
  std::memcpy(destination, &value.bits, value.bytes);
}

}  // namespace

void waitBeforeFreeing() {
  requireSafeDuringCaptures(boundContext());
  synchronize(boundContext());
}

Allocation allocationAt(CUdeviceptr address) {
  std::optional<Allocation> allocation = driver().device.memory().allocationAt(address);
  require(allocation.has_value());
  return *std::move(allocation);
}

void requireStartOf(CUdeviceptr address, std::initializer_list<MemoryKind> kinds,
                    CUresult otherwise) {
  const std::optional<Allocation> found = driver().device.memory().allocationAt(address);
  const bool startsOwn = found && found->address == address && found->name.empty();
  if (startsOwn && std::ranges::count(kinds, found->kind) != 0) return;
  if (device::Observer* observer = driver().device.observer()) observer->refusedFree(address);
  throw ApiError{otherwise};
}

extern "C" {

CUresult cuMemAlloc(CUdeviceptr* address, size_t bytes) {
  return guarded([&] {
    require(address != nullptr);
    *address = allocate(bytes, MemoryKind::Device);
  });
}

CUresult cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                         unsigned elementBytes) {
  return guarded([&] {
    require(elementBytes == 4 || elementBytes == 8 || elementBytes == 16);
    deref(pitch) = alignUp(width, kPitchAlignment);
    size_t bytes = 0;
    require(!__builtin_mul_overflow(*pitch, height, &bytes), CUDA_ERROR_OUT_OF_MEMORY);
    return cuMemAlloc(address, bytes);
  });
}

CUresult cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags) {
  return guarded([&] {
    require(address != nullptr && (flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST));
    *address = allocate(bytes, MemoryKind::Managed);
  });
}

CUresult cuMemFree(CUdeviceptr address) {
  return guarded([&] {
    currentContext();
    if (address == 0) return;
    requireStartOf(address, {MemoryKind::Device, MemoryKind::Managed});
    waitBeforeFreeing();
    releaseDeviceMemory(address);
  });
}

CUresult cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    constexpr unsigned kKnown =
        CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP | CU_MEMHOSTALLOC_WRITECOMBINED;
    require((flags & ~kKnown) == 0);
    deref(pointer) = nullptr;
    if (bytes != 0) *pointer = device::hostPointer(allocate(bytes, MemoryKind::Pinned, flags));
  });
}

CUresult cuMemAllocHost(void** pointer, size_t bytes) { return cuMemHostAlloc(pointer, bytes, 0); }

CUresult cuMemFreeHost(void* pointer) {
  return guarded([&] {
    currentContext();
    if (pointer == nullptr) return;
    requireStartOf(addressOf(pointer), {MemoryKind::Pinned});
    waitBeforeFreeing();
    driver().device.memory().release(addressOf(pointer));
  });
}

CUresult cuMemHostRegister(void* pointer, size_t bytes, unsigned flags) {
  return guarded([&] {
    device::Context& owner = currentContext().work();
    require(pointer != nullptr && bytes != 0 && bytes <= ~addressOf(pointer));
    require(flags < 2 * CU_MEMHOSTREGISTER_READ_ONLY);
    require(owner.device().memory().adopt({.address = addressOf(pointer),
                                           .size = bytes,
                                           .kind = MemoryKind::Registered,
                                           .writable = (flags & CU_MEMHOSTREGISTER_READ_ONLY) == 0,
                                           .flags = flags,
                                           .owner = &owner}),
            CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED);
  });
}

CUresult cuMemHostUnregister(void* pointer) {
  return guarded([&] {
    requireStartOf(addressOf(pointer), {MemoryKind::Registered},
                   CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED);
    // The program is about to free it, so it must be closed even after a fault.
    const device::OwnedMemory closedOnReturn(driver().device.memory(), addressOf(pointer));
    waitBeforeFreeing();
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return guarded([&] {
    require(flags == 0);
    hostAllocationAt(pointer);
    deref(address) = addressOf(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return guarded(
      [&] { deref(flags) = hostAllocationAt(pointer).flags | CU_MEMHOSTALLOC_DEVICEMAP; });
}

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return guarded([&] {
    const device::Memory& memory = currentContext().work().device().memory();
    storeIfWanted(available, memory.availableBytes());
    storeIfWanted(total, memory.totalBytes());
  });
}

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return guarded([&] {
    const engine::Range range = driver().device.memory().find(address);
    require(range.size != 0, CUDA_ERROR_NOT_FOUND);
    storeIfWanted(base, range.begin);
    storeIfWanted(bytes, range.size);
  });
}

CUresult cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address) {
  return guarded([&] {
    const AttributeValue found = attributeOf(attribute, allocationAt(address), address);
    require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER || found.bits != 0);
    store(value, found);
  });
}

// Unlike the call above, this one accepts any pointer, and gives zeros for an unknown one.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                                CUdeviceptr address) {
  return guarded([&] {
    require(attributes != nullptr && values != nullptr);
    const std::optional<Allocation> allocation = driver().device.memory().allocationAt(address);
    for (unsigned index = 0; index < count; ++index) {
      AttributeValue value =
          attributeOf(attributes[index], allocation.value_or(Allocation{}), address);
      if (!allocation) value.bits = 0;
      store(values[index], value);
    }
  });
}

CUresult cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location,
                            unsigned flags, CUstream stream) {
  return guarded([&] {
    streamOf(stream);
    require(flags == 0);
    if (location.type == CU_MEM_LOCATION_TYPE_DEVICE) driverOf(location.id);
    requireManaged(address, bytes);
  });
}

CUresult cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice,
                     CUmemLocation location) {
  return guarded([&] {
    const bool namesPlace =
        advice == CU_MEM_ADVISE_SET_PREFERRED_LOCATION || advice >= CU_MEM_ADVISE_SET_ACCESSED_BY;
    if (namesPlace && location.type == CU_MEM_LOCATION_TYPE_DEVICE) driverOf(location.id);
    require(advice >= CU_MEM_ADVISE_SET_READ_MOSTLY && advice <= CU_MEM_ADVISE_UNSET_ACCESSED_BY);
    requireManaged(address, bytes);
  });
}

CUresult cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes,
                                unsigned flags) {
  return guarded([&] {
    streamOf(stream);
    require(flags == CU_MEM_ATTACH_GLOBAL || flags == CU_MEM_ATTACH_HOST ||
            flags == CU_MEM_ATTACH_SINGLE);
    requireManaged(address, bytes);
  });
}

}  // extern "C"
}  // namespace lockstep::driver
