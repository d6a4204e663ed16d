// Asking about pointers.
#include <cstring>

#include "interfaces/driver/context.h"
#include "interfaces/driver/interprocess/memory.h"
#include "interfaces/driver/memory/allocation.h"
#include "interfaces/driver/memory/managed.h"
#include "interfaces/driver/memory/mappings.h"
#include "interfaces/driver/memory/objects.h"

namespace lockstep::driver {
namespace {

using device::addressOf;
using engine::Allocation;

CUcontext contextOf(const Allocation& allocation) {
  const std::shared_ptr<Context> owner = ownerOf(allocation);
  return owner ? owner->handle() : nullptr;
}

engine::Range rangeOf(const Allocation& allocation) {
  return reservedRangeAt(allocation.address)
      .value_or(engine::Range{allocation.address, allocation.size});
}

struct AttributeValue {
  uint64_t bits;
  size_t bytes;
};

AttributeValue attributeOf(CUpointer_attribute attribute, const Allocation& allocation,
                           CUdeviceptr address) {
  const bool onHost = isHostMemory(allocation.kind);
  const bool managed = isManaged(allocation, address);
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
      return {rangeOf(allocation).begin, 8};
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
      return {rangeOf(allocation).size, 8};
    case CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR:
      return {allocation.address, 8};
    case CU_POINTER_ATTRIBUTE_MAPPING_SIZE:
      return {allocation.size, 8};
    case CU_POINTER_ATTRIBUTE_MAPPED:
      return {1, 4};
    case CU_POINTER_ATTRIBUTE_ACCESS_FLAGS:
      return {
          allocation.writable ? CU_MEM_ACCESS_FLAGS_PROT_READWRITE : CU_MEM_ACCESS_FLAGS_PROT_READ,
          4};
    case CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE:
      return {addressOf(memoryObjects().poolOfAllocation.find(allocation.address).get()), 8};
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      return {allocation.gpu, 4};
    case CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE:
      return {canBeExported(allocation) ? 1U : 0U, 4};
    case CU_POINTER_ATTRIBUTE_SYNC_MEMOPS:
    case CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE:
    case CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES:
    case CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE:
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

extern "C" {

CUresult cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address) {
  return guarded([&] {
    const engine::Range range = theDevice().memory().find(address);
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
    const std::optional<Allocation> allocation = theDevice().memory().allocationAt(address);
    for (unsigned index = 0; index < count; ++index) {
      AttributeValue value =
          attributeOf(attributes[index], allocation.value_or(Allocation{}), address);
      if (!allocation) value.bits = 0;
      store(values[index], value);
    }
  });
}

}  // extern "C"
}  // namespace lockstep::driver
