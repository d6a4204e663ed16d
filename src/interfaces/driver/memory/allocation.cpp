// Allocating and freeing memory.
#include "interfaces/driver/memory/allocation.h"

#include <algorithm>

#include "interfaces/driver/callers.h"
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/graphs/memory.h"
#include "interfaces/driver/interprocess/memory.h"
#include "interfaces/driver/memory/arrays.h"
#include "interfaces/driver/memory/objects.h"
#include "interfaces/driver/memory/pools.h"
#include "support/bits.h"

namespace lockstep::driver {
namespace {

using device::addressOf;
using engine::Allocation;
using engine::MemoryKind;

CUdeviceptr allocate(uint64_t bytes, MemoryKind kind, unsigned flags = 0) {
  Context& owner = currentContext();
  require(bytes != 0);
  requireSafeDuringCaptures(owner);
  const engine::CallerScope caller(findCallerForTool());
  const std::scoped_lock lock(owner.peerMutex);
  return theDevice().memory().allocate(
      {.size = bytes,
       .kind = kind,
       .flags = flags,
       .owner = &owner.work(),
       .gpu = static_cast<uint8_t>(owner.gpu().ordinal),
       .openTo = kind == MemoryKind::Device ? owner.openTo : engine::kAllGpus});
}

}  // namespace

uint64_t availableBytes(const Gpu& gpu) {
  const uint64_t unallocated = theDevice().memory().availableBytes(gpu.ordinal);
  return unallocated - std::min(unallocated, gpu.physicalBytes.load());
}

CUmemLocationType placeOf(const CUmemLocation& location) {
  require(location.type != CU_MEM_LOCATION_TYPE_INVALID &&
          location.type <= CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  if (location.type == CU_MEM_LOCATION_TYPE_DEVICE) gpuOf(location.id);
  require(location.type != CU_MEM_LOCATION_TYPE_HOST_NUMA || location.id == 0);
  return std::min(location.type, CU_MEM_LOCATION_TYPE_HOST_NUMA);
}

void waitBeforeFreeing() {
  requireSafeDuringCaptures(boundContext());
  synchronize(boundContext());
  if (gpus().size() == 1) return;
  for (const auto& other : contexts().all()) {
    if (&other->gpu() != &boundContext().gpu()) other->work().synchronize();
  }
}

Allocation allocationAt(CUdeviceptr address) {
  std::optional<Allocation> allocation = theDevice().memory().allocationAt(address);
  require(allocation.has_value());
  return *std::move(allocation);
}

void refuseSecondFree(CUdeviceptr address, CUresult code) {
  if (engine::DeviceObserver* observer = theDevice().observer()) observer->freedTwice(address);
  throw ApiError{code};
}

void requireStartOf(CUdeviceptr address, std::initializer_list<MemoryKind> kinds,
                    CUresult otherwise) {
  if (memoryObjects().pendingFrees.find(address)) refuseSecondFree(address, otherwise);
  const std::optional<Allocation> found = theDevice().memory().allocationAt(address);
  const bool startsOwn = found && found->address == address && found->name.empty();
  if (startsOwn && std::ranges::count(kinds, found->kind) != 0) return;
  if (engine::DeviceObserver* observer = theDevice().observer()) observer->refusedFree(address);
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
    deref(pitch) = alignUp(width, kTextureAlignment);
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
    Context& context = currentContext();
    if (address == 0) return;
    const engine::CallerScope caller(findCallerForTool());
    if (isImportedFromPool(address)) return closeImported(address);
    if (isFromPool(address)) {
      requireSafeDuringCaptures(context);
      return freeWithoutWaiting(context, address);
    }
    requireStartOf(address, {MemoryKind::Device, MemoryKind::Managed});
    waitBeforeFreeing();
    if (isGraphMemory(address)) return freeGraphMemory(address);
    theDevice().memory().release(address);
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
    require(!isFromPool(addressOf(pointer)));
    waitBeforeFreeing();
    theDevice().memory().release(addressOf(pointer));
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
    requireSafeDuringCaptures(boundContext());
    // The program is about to free it, so it must be closed even after a fault.
    const device::OwnedMemory closedOnReturn(theDevice().memory(), addressOf(pointer));
    synchronize(boundContext());
  });
}

CUresult cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags) {
  return guarded([&] {
    require(flags == 0 && isHostMemory(allocationAt(addressOf(pointer)).kind));
    deref(address) = addressOf(pointer);
  });
}

CUresult cuMemHostGetFlags(unsigned* flags, void* pointer) {
  return guarded([&] {
    const Allocation allocation = allocationAt(addressOf(pointer));
    require(allocation.kind == MemoryKind::Pinned);
    deref(flags) = allocation.flags;
  });
}

CUresult cuMemGetInfo(size_t* available, size_t* total) {
  return guarded([&] {
    const device::Memory& memory = currentContext().work().device().memory();
    storeIfWanted(available, availableBytes(boundContext().gpu()));
    storeIfWanted(total, memory.totalBytes());
  });
}

}  // extern "C"
}  // namespace lockstep::driver
