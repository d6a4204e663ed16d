// Memory and buffers. What can be mapped is pinned memory, at one address for both sides.
#include "interfaces/vulkan/memory.h"

#include "interfaces/vulkan/gpu.h"
#include "interfaces/vulkan/physical_device.h"
#include "support/bits.h"

struct VkDeviceMemory_T {
  CUdeviceptr address = 0;
  bool isMappable = false;
};

namespace lockstep::vulkan {
namespace {

VkMemoryRequirements needsOf(VkDeviceSize size) {
  return {alignUp(size, 4), kMemoryAlignment, (1 << kMemoryTypes) - 1};
}

void describeNeeds(VkDeviceSize size, VkMemoryRequirements2& out) {
  out.memoryRequirements = needsOf(size);
  if (auto* dedicated = findOutput<VkMemoryDedicatedRequirements>(
          out.pNext, VK_STRUCTURE_TYPE_MEMORY_DEDICATED_REQUIREMENTS))
    dedicated->prefersDedicatedAllocation = dedicated->requiresDedicatedAllocation = VK_FALSE;
}

}  // namespace

extern "C" {

VkResult vkAllocateMemory(VkDevice, const VkMemoryAllocateInfo* info, const VkAllocationCallbacks*,
                          VkDeviceMemory* memory) {
  return create(memory, [&] {
    const Gpu gpu;
    VkDeviceMemory_T made{.isMappable = info->memoryTypeIndex != kDeviceMemory};
    if (info->allocationSize > kLargestBuffer) throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
    check(made.isMappable ? gpu->cuMemHostAlloc(reinterpret_cast<void**>(&made.address),
                                                info->allocationSize, CU_MEMHOSTALLOC_DEVICEMAP)
                          : gpu->cuMemAlloc(&made.address, info->allocationSize));
    return made;
  });
}

void vkFreeMemory(VkDevice, VkDeviceMemory memory, const VkAllocationCallbacks*) {
  if (memory == nullptr) return;
  attempt([&] {
    const Gpu gpu;
    check(memory->isMappable ? gpu->cuMemFreeHost(reinterpret_cast<void*>(memory->address))
                             : gpu->cuMemFree(memory->address));
    return VK_SUCCESS;
  });
  destroy(memory);
}

VkResult vkMapMemory(VkDevice, VkDeviceMemory memory, VkDeviceSize offset, VkDeviceSize,
                     VkMemoryMapFlags, void** data) {
  *data = memory->isMappable ? reinterpret_cast<void*>(memory->address + offset) : nullptr;
  return memory->isMappable ? VK_SUCCESS : VK_ERROR_MEMORY_MAP_FAILED;
}

// It is always mapped, and coherent.
void vkUnmapMemory(VkDevice, VkDeviceMemory) {}
VkResult vkFlushMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) {
  return VK_SUCCESS;
}
VkResult vkInvalidateMappedMemoryRanges(VkDevice, uint32_t, const VkMappedMemoryRange*) {
  return VK_SUCCESS;
}

VkResult vkCreateBuffer(VkDevice, const VkBufferCreateInfo* info, const VkAllocationCallbacks*,
                        VkBuffer* buffer) {
  return create(buffer, [&] {
    if ((info->flags & VK_BUFFER_CREATE_SPARSE_BINDING_BIT) != 0) refuse("sparse buffers");
    if (info->size > kLargestBuffer) throw Failure{VK_ERROR_OUT_OF_DEVICE_MEMORY};
    return VkBuffer_T{info->size};
  });
}

void vkDestroyBuffer(VkDevice, VkBuffer buffer, const VkAllocationCallbacks*) { destroy(buffer); }

void vkGetBufferMemoryRequirements(VkDevice, VkBuffer buffer, VkMemoryRequirements* out) {
  *out = needsOf(buffer->size);
}

void vkGetBufferMemoryRequirements2(VkDevice, const VkBufferMemoryRequirementsInfo2* info,
                                    VkMemoryRequirements2* out) {
  describeNeeds(info->buffer->size, *out);
}

void vkGetDeviceBufferMemoryRequirements(VkDevice, const VkDeviceBufferMemoryRequirements* info,
                                         VkMemoryRequirements2* out) {
  describeNeeds(info->pCreateInfo->size, *out);
}

VkResult vkBindBufferMemory(VkDevice, VkBuffer buffer, VkDeviceMemory memory, VkDeviceSize offset) {
  buffer->address = memory->address + offset;
  return VK_SUCCESS;
}

VkResult vkBindBufferMemory2(VkDevice device, uint32_t count, const VkBindBufferMemoryInfo* infos) {
  for (const VkBindBufferMemoryInfo& info : std::span(infos, count))
    vkBindBufferMemory(device, info.buffer, info.memory, info.memoryOffset);
  return VK_SUCCESS;
}

VkDeviceAddress vkGetBufferDeviceAddress(VkDevice, const VkBufferDeviceAddressInfo* info) {
  return info->buffer->address;
}
}

}  // namespace lockstep::vulkan
