#include "driver/pools.h"

#include "driver/allocation.h"
#include "driver/capture.h"

namespace lockstep::driver {

struct Pool {
  std::mutex mutex;
  uint64_t maxBytes = 0;  ///< 0 for no limit.
  uint64_t usedBytes = 0;
  uint64_t mostUsedBytes = 0;
  uint64_t releaseThreshold = 0;
  std::array<int, 3> reusePolicies{1, 1, 1};
};

/// Driver::graphMemory and the graphs that allocate it share it. It is freed by the first trim at
/// which it is not allocated and no graph could allocate it again.
struct GraphMemory {
  device::OwnedMemory memory;
  uint64_t bytes = 0;
  std::atomic<bool> allocated = false;
  std::weak_ptr<void> graphs;
};

namespace {

void trimGraphMemory() {
  driver().graphMemory.removeIf(
      [](const GraphMemory& memory) { return !memory.allocated && memory.graphs.expired(); });
}

uint64_t graphBytes() {
  uint64_t bytes = 0;
  for (const auto& memory : driver().graphMemory.all()) bytes += memory->bytes;
  return bytes;
}

bool isHighWaterMark(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
         attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
}

CUdevice deviceOf(const CUmemLocation* location, CUmemAllocationType type) {
  if (deref(location).type != CU_MEM_LOCATION_TYPE_DEVICE || type != CU_MEM_ALLOCATION_TYPE_PINNED)
    refuse("pools of host or managed memory");
  return location->id;
}

void enqueueAction(const Stream& stream, std::function<void()> action) {
  stream.enqueue(device::makeAction(std::move(action), /*mayBlock=*/false));
}

CUdeviceptr allocateFrom(const std::shared_ptr<Pool>& pool, uint64_t bytes) {
  const std::scoped_lock lock(pool->mutex);
  require(pool->maxBytes == 0 || bytes <= pool->maxBytes - pool->usedBytes,
          CUDA_ERROR_OUT_OF_MEMORY);
  const CUdeviceptr address = driver().device.memory().allocate({.size = bytes});
  pool->usedBytes += bytes;
  pool->mostUsedBytes = std::max(pool->mostUsedBytes, pool->usedBytes);
  driver().poolOfAllocation.addAs(address, pool);
  return address;
}

void returnToPool(CUdeviceptr address) {
  if (!driver().poolOfAllocation.find(address)) return;
  const uint64_t bytes = allocationAt(address).size;
  const std::shared_ptr<Pool> pool = driver().poolOfAllocation.remove(address);
  const std::scoped_lock lock(pool->mutex);
  pool->usedBytes -= bytes;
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

void createDefaultPool(Driver& state) {
  state.currentPool = state.defaultPool = state.pools.add(std::make_shared<Pool>());
}

Operation graphAllocationOperation(uint64_t bytes, CUdeviceptr& address) {
  require(bytes != 0);
  trimGraphMemory();
  device::Memory& deviceMemory = driver().device.memory();
  const auto memory = std::make_shared<GraphMemory>();
  const auto claim = std::make_shared<char>();
  address = deviceMemory.allocate({.size = bytes});
  memory->memory = {deviceMemory, address};
  memory->bytes = bytes;
  memory->graphs = claim;
  driver().graphMemory.addAs(address, memory);
  driver().mostGraphBytes = std::max(driver().mostGraphBytes.load(), graphBytes());
  return {{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
           .alloc = {.poolProps = {.allocType = CU_MEM_ALLOCATION_TYPE_PINNED,
                                   .location = {CU_MEM_LOCATION_TYPE_DEVICE, 0}},
                     .bytesize = bytes,
                     .dptr = address}},
          [memory, claim](const Stream& stream) {
            enqueueAction(stream, [memory, claim] { memory->allocated = true; });
          }};
}

Operation graphFreeOperation(CUdeviceptr address) {
  return {{.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}},
          [memory = driver().graphMemory.get(address)](const Stream& stream) {
            enqueueAction(stream, [memory] { memory->allocated = false; });
          }};
}

void releaseDeviceMemory(CUdeviceptr address) {
  if (const auto memory = driver().graphMemory.find(address)) {
    memory->allocated = false;
    return trimGraphMemory();
  }
  returnToPool(address);
  driver().device.memory().release(address);
}

extern "C" {

CUresult cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool poolHandle,
                                 CUstream streamHandle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(streamHandle);
    const std::shared_ptr<Pool> pool = driver().pools.get(poolHandle);
    deref(address) = 0;
    if (bytes == 0) return;
    if (isCapturing(*stream)) {
      submit(*stream, graphAllocationOperation(bytes, *address));
    } else {
      *address = allocateFrom(pool, bytes);
    }
  });
}

CUresult cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream) {
  return guarded(
      [&] { return cuMemAllocFromPoolAsync(address, bytes, driver().currentPool, stream); });
}

CUresult cuMemFreeAsync(CUdeviceptr address, CUstream handle) {
  return guarded([&] {
    const std::shared_ptr<Stream> stream = streamOf(handle);
    if (address == 0) return;
    if (driver().graphMemory.find(address) || isCapturing(*stream)) {
      submit(*stream, graphFreeOperation(address));
      return;
    }
    requireStartOf(address, {device::MemoryKind::Device});
    returnToPool(address);
    enqueueAction(*stream,
                  [&memory = driver().device.memory(), address] { memory.release(address); });
  });
}

CUresult cuMemPoolCreate(CUmemoryPool* handle, const CUmemPoolProps* properties) {
  return guarded([&] {
    require(handle != nullptr && deref(properties).allocType == CU_MEM_ALLOCATION_TYPE_PINNED);
    if (properties->handleTypes != CU_MEM_HANDLE_TYPE_NONE) refuse("pools that processes share");
    if (properties->location.type != CU_MEM_LOCATION_TYPE_DEVICE) refuse("pools of host memory");
    const auto pool = std::make_shared<Pool>();
    pool->maxBytes = properties->maxSize;
    *handle = driverOf(properties->location.id).pools.add(pool);
  });
}

CUresult cuMemPoolDestroy(CUmemoryPool pool) {
  return guarded([&] {
    Driver& state = driver();
    require(pool != state.defaultPool);
    state.pools.remove(pool);
    state.currentPool.compare_exchange_strong(pool, state.defaultPool);
  });
}

CUresult cuMemPoolTrimTo(CUmemoryPool pool, size_t /*bytes*/) {
  return guarded([&] { driver().pools.get(pool); });
}

CUresult cuMemPoolGetAttribute(CUmemoryPool handle, CUmemPool_attribute attribute, void* value) {
  return guarded([&] {
    const std::shared_ptr<Pool> pool = driver().pools.get(handle);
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
    const std::shared_ptr<Pool> pool = driver().pools.get(handle);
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

// The one device can always read and write its own pools.
CUresult cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* access, size_t count) {
  return guarded([&] {
    driver().pools.get(pool);
    require(access != nullptr || count == 0);
    for (const CUmemAccessDesc& wanted : std::span(access, count)) {
      driverOf(wanted.location.id);
      require(wanted.flags == CU_MEM_ACCESS_FLAGS_PROT_READWRITE, CUDA_ERROR_INVALID_DEVICE);
    }
  });
}

CUresult cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device) {
  return guarded([&] { deref(pool) = driverOf(device).defaultPool; });
}

CUresult cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device) {
  return guarded([&] { deref(pool) = driverOf(device).currentPool; });
}

CUresult cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool) {
  return guarded([&] {
    driverOf(device).pools.get(pool);
    driver().currentPool = pool;
  });
}

CUresult cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location) {
  return guarded([&] {
    driverOf(deviceOf(location, CU_MEM_ALLOCATION_TYPE_PINNED)).pools.get(pool);
    deref(flags) = CU_MEM_ACCESS_FLAGS_PROT_READWRITE;
  });
}

CUresult cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location,
                                CUmemAllocationType type) {
  return guarded([&] { return cuDeviceGetDefaultMemPool(pool, deviceOf(location, type)); });
}

CUresult cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type) {
  return guarded([&] { return cuDeviceGetMemPool(pool, deviceOf(location, type)); });
}

CUresult cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool) {
  return guarded([&] { return cuDeviceSetMemPool(deviceOf(location, type), pool); });
}

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return guarded([&] {
    const uint64_t most = driverOf(device).mostGraphBytes;
    deref(static_cast<uint64_t*>(value)) = isHighWaterMark(attribute) ? most : graphBytes();
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return guarded([&] {
    require(isHighWaterMark(attribute) && deref(static_cast<uint64_t*>(value)) == 0);
    driverOf(device).mostGraphBytes = graphBytes();
  });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return guarded([&] {
    driverOf(device);
    trimGraphMemory();
  });
}

}  // extern "C"
}  // namespace lockstep::driver
