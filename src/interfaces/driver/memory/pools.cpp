#include "interfaces/driver/memory/pools.h"

#include "interfaces/driver/callers.h"
#include "interfaces/driver/graphs/capture.h"
#include "interfaces/driver/graphs/memory.h"
#include "interfaces/driver/interprocess/memory.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/objects.h"
#include "virtual_gpu/engine/caller.h"

namespace lockstep::driver {

struct Pool {
  explicit Pool(const CUmemPoolProps& properties)
      : properties(properties),
        gpu(properties.location.type == CU_MEM_LOCATION_TYPE_DEVICE ? properties.location.id : 0) {}

  const CUmemPoolProps properties;
  const CUdevice gpu;  ///< 0 for the host.
  std::mutex mutex;
  uint64_t usedBytes = 0;
  uint64_t mostUsedBytes = 0;
  uint64_t releaseThreshold = 0;
  std::array<int, 3> reusePolicies{1, 1, 1};
  /// For each device but its own.
  std::array<CUmemAccess_flags, device::kMostGpus> access{};
};

namespace {

using engine::MemoryKind;

constexpr CUmemLocation kDevice{CU_MEM_LOCATION_TYPE_DEVICE, 0};
constexpr size_t kPlaces = kPoolKinds / 2;

/// Numbers the kinds of pool: pinned memory at each place, then managed memory at each.
size_t kindOf(const CUmemLocation& location, CUmemAllocationType type) {
  const bool isManaged = type == CU_MEM_ALLOCATION_TYPE_MANAGED;
  require(isManaged || type == CU_MEM_ALLOCATION_TYPE_PINNED);
  require(location.type != CU_MEM_LOCATION_TYPE_HOST_NUMA_CURRENT);
  if (isManaged && location.type == CU_MEM_LOCATION_TYPE_NONE) return kPlaces;
  return (isManaged ? kPlaces : 0) + placeOf(location);
}

size_t kindOf(const Pool& pool) {
  return kindOf(pool.properties.location, pool.properties.allocType);
}

MemoryKind memoryOf(const Pool& pool) {
  if (pool.properties.allocType == CU_MEM_ALLOCATION_TYPE_MANAGED) return MemoryKind::Managed;
  return pool.properties.location.type == kDevice.type ? MemoryKind::Device : MemoryKind::Pinned;
}

/// Device 0 keeps the host's pools too.
Gpu& keeperOf(const CUmemLocation& location) {
  return gpuOf(location.type == kDevice.type ? location.id : 0);
}

CUmemAccess_flags accessTo(const Pool& pool, const CUmemLocation& from) {
  const MemoryKind memory = memoryOf(pool);
  if (placeOf(from) != kDevice.type)
    return memory == MemoryKind::Device ? CU_MEM_ACCESS_FLAGS_PROT_NONE
                                        : CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  const bool isOwn =
      memory == MemoryKind::Managed || (memory == MemoryKind::Device && from.id == pool.gpu);
  return isOwn ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : pool.access[from.id];
}

void applyAccess(const Pool& pool, CUdeviceptr address) {
  engine::GpuSet users = 0;
  for (const Gpu& gpu : gpus()) {
    if (accessTo(pool, {kDevice.type, gpu.ordinal}) != CU_MEM_ACCESS_FLAGS_PROT_NONE)
      users |= engine::only(gpu.ordinal);
  }
  theDevice().memory().openTo(address, users);
}

CUdeviceptr allocateFrom(const std::shared_ptr<Pool>& pool, uint64_t bytes) {
  const std::scoped_lock lock(pool->mutex);
  const uint64_t limit = pool->properties.maxSize;
  require(limit == 0 || bytes <= limit - pool->usedBytes, CUDA_ERROR_OUT_OF_MEMORY);
  const CUdeviceptr address = theDevice().memory().allocate(
      {.size = bytes, .kind = memoryOf(*pool), .gpu = static_cast<uint8_t>(pool->gpu)});
  applyAccess(*pool, address);
  pool->usedBytes += bytes;
  pool->mostUsedBytes = std::max(pool->mostUsedBytes, pool->usedBytes);
  memoryObjects().poolOfAllocation.addAs(address, pool);
  return address;
}

/// The program has freed it, so it no longer counts. Returns what releases the memory.
std::function<void()> retire(CUdeviceptr address) {
  MemoryObjects& state = memoryObjects();
  const std::shared_ptr<Pool> pool = state.poolOfAllocation.find(address);
  requireStartOf(address, {pool ? memoryOf(*pool) : MemoryKind::Device});
  if (pool) {
    state.poolOfAllocation.remove(address);
    const uint64_t bytes = allocationAt(address).size;
    const std::scoped_lock lock(pool->mutex);
    pool->usedBytes -= bytes;
  }
  state.pendingFrees.addAs(address,
                           std::make_shared<device::OwnedMemory>(theDevice().memory(), address));
  return [&state, address] { state.pendingFrees.removeIfPresent(address); };
}

bool isReusePolicy(CUmemPool_attribute attribute) {
  return attribute >= CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES &&
         attribute <= CU_MEMPOOL_ATTR_REUSE_ALLOW_INTERNAL_DEPENDENCIES;
}

int& reusePolicy(Pool& pool, CUmemPool_attribute attribute) {
  return pool.reusePolicies[attribute - CU_MEMPOOL_ATTR_REUSE_FOLLOW_EVENT_DEPENDENCIES];
}

/// Nothing is held back for reuse, so what is reserved is what is used.
uint64_t& counter(Pool& pool, CUmemPool_attribute attribute) {
  switch (attribute) {
    case CU_MEMPOOL_ATTR_RELEASE_THRESHOLD:
      return pool.releaseThreshold;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT:
    case CU_MEMPOOL_ATTR_USED_MEM_CURRENT:
      return pool.usedBytes;
    case CU_MEMPOOL_ATTR_RESERVED_MEM_HIGH:
    case CU_MEMPOOL_ATTR_USED_MEM_HIGH:
      return pool.mostUsedBytes;
    default:
      throw ApiError{CUDA_ERROR_INVALID_VALUE};
  }
}

}  // namespace

void createDefaultPools(Gpu& gpu) {
  for (size_t kind = 1; kind < kPoolKinds; ++kind) {
    const CUmemPoolProps properties{.allocType = kind < kPlaces ? CU_MEM_ALLOCATION_TYPE_PINNED
                                                                : CU_MEM_ALLOCATION_TYPE_MANAGED,
                                    .location = {static_cast<CUmemLocationType>(kind % kPlaces),
                                                 kind % kPlaces == kDevice.type ? gpu.ordinal : 0}};
    gpu.currentPools[kind] = gpu.defaultPools[kind] =
        lasting<MemoryObjects>().pools.add(std::make_shared<Pool>(properties));
  }
}

const CUmemPoolProps& propertiesOf(const Pool& pool) { return pool.properties; }

bool isFromPool(CUdeviceptr address) {
  return memoryObjects().poolOfAllocation.find(address) != nullptr;
}

void freeWithoutWaiting(Context& context, CUdeviceptr address) {
  const std::function<void()> release = retire(address);
  device::Context& work = context.work();
  const device::JobPointer earlier = work.markAllWork();
  if (earlier->done()) return release();
  work.enqueue(*work.createStream(), device::makeAction(release), earlier);
}

extern "C" {

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool poolHandle,
                                 CUstream streamHandle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(streamHandle);
    const std::shared_ptr<Pool> pool = memoryObjects().pools.get(poolHandle);
    deref(address) = 0;
    if (bytes == 0) return;
    if (isCapturing(*stream)) {
      submit(*stream, graphAllocationOperation(pool->properties, bytes, *address));
    } else {
      const engine::CallerScope caller(findCallerForTool());
      *address = allocateFrom(pool, bytes);
      // Other streams may use it only once they have waited for this one.
      if (engine::DeviceObserver* tool = theDevice().follower()) {
        stream->enqueueAction(
            [tool, start = *address, bytes] { tool->accessing(start, bytes, /*writes=*/true); },
            engine::WorkKind::Allocation);
      }
    }
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return guarded([&] {
    return cuMemAllocFromPoolAsync(address, bytes,
                                   findStream(stream)->context.gpu().currentPools[kindOf(
                                       kDevice, CU_MEM_ALLOCATION_TYPE_PINNED)],
                                   stream);
  });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (address == 0) return;
    if (isImportedFromPool(address)) {
      stream->synchronize();
      closeImported(address);
    } else if (isCapturing(*stream)) {
      submit(*stream, graphFreeOperation(address));
    } else if (isGraphMemory(address)) {
      freeGraphMemory(address, *stream);
    } else {
      const engine::CallerScope caller(findCallerForTool());
      stream->enqueueAction(retire(address));
    }
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  return guarded([&] {
    require(handle != nullptr && properties != nullptr);
    const bool isManaged = kindOf(properties->location, properties->allocType) >= kPlaces;
    require(!isManaged || properties->maxSize == 0);
    if (properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE) {
      require(!isManaged && properties->location.type != CU_MEM_LOCATION_TYPE_HOST);
      if (properties->location.type != kDevice.type)
        refuse("pools of host memory that processes share");
      requireFileDescriptors(properties->handleTypes);
    }
    *handle = memoryObjects().pools.add(std::make_shared<Pool>(*properties));
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return guarded([&] {
    Gpu& gpu = gpuOf(memoryObjects().pools.get(pool)->gpu);
    const size_t kind = kindOf(*memoryObjects().pools.get(pool));
    require(pool != gpu.defaultPools[kind]);
    memoryObjects().pools.remove(pool);
    gpu.currentPools[kind].compare_exchange_strong(pool, gpu.defaultPools[kind]);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytes*/) {
  return guarded([&] { memoryObjects().pools.get(pool); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return guarded([&] {
    const std::shared_ptr<Pool> pool = memoryObjects().pools.get(handle);
    const std::scoped_lock lock(pool->mutex);
    if (isReusePolicy(attribute)) {
      deref(static_cast<int*>(value)) = reusePolicy(*pool, attribute);
    } else {
      deref(static_cast<uint64_t*>(value)) = counter(*pool, attribute);
    }
  });
}

CUresult cuMemPoolSetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return guarded([&] {
    const std::shared_ptr<Pool> pool = memoryObjects().pools.get(handle);
    const std::scoped_lock lock(pool->mutex);
    if (isReusePolicy(attribute)) {
      reusePolicy(*pool, attribute) = deref(static_cast<int*>(value));
    } else if (attribute == CU_MEMPOOL_ATTR_RELEASE_THRESHOLD) {
      pool->releaseThreshold = deref(static_cast<uint64_t*>(value));
    } else {
      // A high-water mark can be reset, by setting it to 0.
      require(&counter(*pool, attribute) == &pool->mostUsedBytes);
      require(deref(static_cast<uint64_t*>(value)) == 0);
      pool->mostUsedBytes = pool->usedBytes;
    }
  });
}

// Access cannot be taken from the place where the memory is.
CUresult cuMemPoolSetAccess(CUmemoryPool handle, const CUmemAccessDesc* access, size_t count) {
  return guarded([&] {
    const std::shared_ptr<Pool> pool = memoryObjects().pools.get(handle);
    const std::scoped_lock lock(pool->mutex);
    for (const CUmemAccessDesc& wanted : listOf(access, count)) {
      requireKnown(wanted.flags);
      if (placeOf(wanted.location) == kDevice.type &&
          (memoryOf(*pool) == MemoryKind::Pinned ||
           canBePeers(gpuOf(wanted.location.id), gpuOf(pool->gpu))))
        pool->access[wanted.location.id] = wanted.flags;
      require(accessTo(*pool, wanted.location) == wanted.flags, CUDA_ERROR_INVALID_DEVICE);
    }
    for (const CUdeviceptr address : memoryObjects().poolOfAllocation.handlesOf(*pool))
      applyAccess(*pool, address);
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool handle,
                            CUmemLocation* location) {
  return guarded([&] {
    const std::shared_ptr<Pool> pool = memoryObjects().pools.get(handle);
    const std::scoped_lock lock(pool->mutex);
    deref(flags) = accessTo(*pool, deref(location));
  });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location,
                                CUmemAllocationType type) {
  return guarded(
      [&] { deref(pool) = keeperOf(deref(location)).defaultPools[kindOf(*location, type)]; });
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return guarded(
      [&] { deref(pool) = keeperOf(deref(location)).currentPools[kindOf(*location, type)]; });
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return guarded([&] {
    const size_t kind = kindOf(deref(location), type);
    const std::shared_ptr<Pool> chosen = memoryObjects().pools.get(pool);
    require(kindOf(*chosen) == kind && chosen->gpu == keeperOf(*location).ordinal);
    keeperOf(*location).currentPools[kind] = pool;
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  CUmemLocation location{kDevice.type, device};
  return cuMemGetDefaultMemPool(pool, &location, CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  CUmemLocation location{kDevice.type, device};
  return cuMemGetMemPool(pool, &location, CU_MEM_ALLOCATION_TYPE_PINNED);
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  CUmemLocation location{kDevice.type, device};
  return cuMemSetMemPool(&location, CU_MEM_ALLOCATION_TYPE_PINNED, pool);
}

}  // extern "C"
}  // namespace lockstep::driver
