#include "interfaces/driver/graphs/memory.h"

#include <set>

#include "interfaces/driver/graphs/objects.h"
#include "interfaces/driver/memory/allocation.h"

namespace lockstep::driver {

/// It leaves GraphObjects::graphMemory at the first trim at which it is not allocated and no graph
/// could allocate it again. A free that is still in a stream keeps the memory until its turn.
struct GraphMemory {
  device::OwnedMemory memory;
  uint64_t bytes = 0;
  std::atomic<bool> allocated = false;
  std::weak_ptr<void> claimOfGraphs;

  std::mutex mutex;
  uint64_t allocatingGraph = 0;
  std::set<uint64_t> freeingGraphs;
};

namespace {

void trimGraphMemory() {
  graphObjects().graphMemory.removeIf([](const GraphMemory& memory) {
    return !memory.allocated && memory.claimOfGraphs.expired();
  });
}

uint64_t graphBytes() {
  uint64_t bytes = 0;
  for (const auto& memory : graphObjects().graphMemory.all()) bytes += memory->bytes;
  return bytes;
}

bool isHighWaterMark(CUgraphMem_attribute attribute) {
  return attribute == CU_GRAPH_MEM_ATTR_USED_MEM_HIGH ||
         attribute == CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH;
}

}  // namespace

Operation graphAllocationOperation(const CUmemPoolProps& properties, uint64_t bytes,
                                   CUdeviceptr& address) {
  require(bytes != 0 && properties.allocType != CU_MEM_ALLOCATION_TYPE_INVALID);
  if (properties.allocType != CU_MEM_ALLOCATION_TYPE_PINNED ||
      placeOf(properties.location) != CU_MEM_LOCATION_TYPE_DEVICE)
    refuse("graphs that allocate host or managed memory");
  trimGraphMemory();
  device::Memory& deviceMemory = theDevice().memory();
  const auto memory = std::make_shared<GraphMemory>();
  const auto claim = std::make_shared<char>();
  Gpu& gpu = gpuOf(properties.location.id);
  address = deviceMemory.allocate({.size = bytes, .gpu = static_cast<uint8_t>(gpu.ordinal)});
  memory->memory = {deviceMemory, address};
  memory->bytes = bytes;
  memory->claimOfGraphs = claim;
  graphObjects().graphMemory.addAs(address, memory);
  gpu.mostGraphBytes = std::max(gpu.mostGraphBytes.load(), graphBytes());
  return {{.type = CU_GRAPH_NODE_TYPE_MEM_ALLOC,
           .alloc = {.poolProps = properties, .bytesize = bytes, .dptr = address}},
          [memory, claim](const Stream&) { memory->allocated = true; }};
}

Operation graphFreeOperation(CUdeviceptr address) {
  return {{.type = CU_GRAPH_NODE_TYPE_MEM_FREE, .free = {address}},
          [memory = graphObjects().graphMemory.get(address)](const Stream& stream) {
            stream.enqueueAction([memory] {});
            memory->allocated = false;
          }};
}

void admitMemoryNode(const Operation& operation, uint64_t graphId) {
  const bool allocates = operation.type() == CU_GRAPH_NODE_TYPE_MEM_ALLOC;
  const CUgraphNodeParams& node = operation.parameters;
  const auto memory = graphObjects().graphMemory.get(allocates ? node.alloc.dptr : node.free.dptr);
  const std::scoped_lock lock(memory->mutex);
  if (allocates) {
    memory->allocatingGraph = graphId;
    return;
  }
  // Either its own graph frees it, or others do; none does so twice.
  std::set<uint64_t>& freeing = memory->freeingGraphs;
  require(graphId == memory->allocatingGraph ? freeing.empty()
                                             : !freeing.contains(memory->allocatingGraph));
  require(freeing.insert(graphId).second);
}

bool isGraphMemory(CUdeviceptr address) {
  return graphObjects().graphMemory.find(address) != nullptr;
}

bool isAllocated(CUdeviceptr graphMemory) {
  return graphObjects().graphMemory.get(graphMemory)->allocated;
}

void freeGraphMemory(CUdeviceptr address) {
  if (!graphObjects().graphMemory.get(address)->allocated.exchange(false))
    refuseSecondFree(address);
  trimGraphMemory();
}

void freeGraphMemory(CUdeviceptr address, const Stream& inOrderOf) {
  if (!isAllocated(address)) refuseSecondFree(address);
  graphFreeOperation(address).enqueue(inOrderOf);
}

extern "C" {

CUresult cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return guarded([&] {
    const uint64_t most = gpuOf(device).mostGraphBytes;
    require(attribute <= CU_GRAPH_MEM_ATTR_RESERVED_MEM_HIGH);
    deref(static_cast<uint64_t*>(value)) = isHighWaterMark(attribute) ? most : graphBytes();
  });
}

CUresult cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute,
                                      void* value) {
  return guarded([&] {
    require(isHighWaterMark(attribute) && deref(static_cast<uint64_t*>(value)) == 0);
    gpuOf(device).mostGraphBytes = graphBytes();
  });
}

CUresult cuDeviceGraphMemTrim(CUdevice device) {
  return guarded([&] {
    gpuOf(device);
    trimGraphMemory();
  });
}

}  // extern "C"
}  // namespace lockstep::driver
