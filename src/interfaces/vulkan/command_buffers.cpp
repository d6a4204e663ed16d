// Command buffers, their pools, and the commands that copy and fill.
#include "interfaces/vulkan/command_buffers.h"

#include "interfaces/vulkan/memory.h"
#include "interfaces/vulkan/tables.h"

using namespace lockstep::vulkan;

struct VkCommandPool_T {
  std::map<VkCommandBuffer, std::unique_ptr<VkCommandBuffer_T>> buffers;
};

void VkCommandBuffer_T::reset() {
  steps = std::make_shared<Steps>();
  bound = {};
  result = VK_SUCCESS;
}

void VkCommandBuffer_T::record(const std::function<void()>& body) {
  if (result != VK_SUCCESS) return;
  result = attempt([&] {
    body();
    return VK_SUCCESS;
  });
}

void VkCommandBuffer_T::add(Step step) {
  record([&] { steps->push_back(std::move(step)); });
}

void VkCommandBuffer_T::add(Stage stage, std::function<void(CUstream)> command) {
  add([stage, command = std::move(command)](Ordering& ordering) {
    ordering.run(stage, command);
    return true;
  });
}

void lockstep::vulkan::refuseCommand(VkCommandBuffer commands, std::string_view name) {
  commands->record([&] { refuse(name); });
}

namespace {

template <class Region>
void copyRegions(VkCommandBuffer commands, VkBuffer from, VkBuffer to,
                 std::span<const Region> regions) {
  for (const Region& region : regions) {
    commands->add(kTransfer,
                  [source = from->address + region.srcOffset,
                   target = to->address + region.dstOffset, size = region.size](CUstream stream) {
                    check(Gpu()->cuMemcpyDtoDAsync(target, source, size, stream));
                  });
  }
}

}  // namespace

extern "C" {

VkResult vkCreateCommandPool(VkDevice, const VkCommandPoolCreateInfo*, const VkAllocationCallbacks*,
                             VkCommandPool* pool) {
  return create(pool, [] { return VkCommandPool_T(); });
}

void vkDestroyCommandPool(VkDevice, VkCommandPool pool, const VkAllocationCallbacks*) {
  destroy(pool);
}

VkResult vkResetCommandPool(VkDevice, VkCommandPool pool, VkCommandPoolResetFlags) {
  for (const auto& [handle, commands] : pool->buffers) commands->reset();
  return VK_SUCCESS;
}

void vkTrimCommandPool(VkDevice, VkCommandPool, VkCommandPoolTrimFlags) {}

VkResult vkAllocateCommandBuffers(VkDevice, const VkCommandBufferAllocateInfo* info,
                                  VkCommandBuffer* buffers) {
  return attempt([&] {
    for (VkCommandBuffer& handle : std::span(buffers, info->commandBufferCount)) {
      auto made = std::make_unique<VkCommandBuffer_T>();
      handle = made.get();
      info->commandPool->buffers[handle] = std::move(made);
    }
    return VK_SUCCESS;
  });
}

void vkFreeCommandBuffers(VkDevice, VkCommandPool pool, uint32_t count,
                          const VkCommandBuffer* buffers) {
  for (VkCommandBuffer commands : std::span(buffers, count)) pool->buffers.erase(commands);
}

VkResult vkResetCommandBuffer(VkCommandBuffer commands, VkCommandBufferResetFlags) {
  commands->reset();
  return VK_SUCCESS;
}

VkResult vkBeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo*) {
  return vkResetCommandBuffer(commands, 0);
}

VkResult vkEndCommandBuffer(VkCommandBuffer commands) { return commands->result; }

void vkCmdExecuteCommands(VkCommandBuffer commands, uint32_t count,
                          const VkCommandBuffer* secondaries) {
  for (VkCommandBuffer secondary : std::span(secondaries, count)) {
    for (const Step& step : *secondary->steps) commands->add(step);
  }
}

void vkCmdSetDeviceMask(VkCommandBuffer, uint32_t) {}

void vkCmdCopyBuffer(VkCommandBuffer commands, VkBuffer from, VkBuffer to, uint32_t count,
                     const VkBufferCopy* regions) {
  copyRegions(commands, from, to, std::span(regions, count));
}

void vkCmdCopyBuffer2(VkCommandBuffer commands, const VkCopyBufferInfo2* info) {
  copyRegions(commands, info->srcBuffer, info->dstBuffer,
              std::span(info->pRegions, info->regionCount));
}

void vkCmdFillBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                     VkDeviceSize size, uint32_t value) {
  commands->add(kTransfer, [address = buffer->address + offset,
                            words = buffer->sizeOf(offset, size) / 4, value](CUstream stream) {
    check(Gpu()->cuMemsetD32Async(address, value, words, stream));
  });
}

void vkCmdUpdateBuffer(VkCommandBuffer commands, VkBuffer buffer, VkDeviceSize offset,
                       VkDeviceSize size, const void* data) {
  const auto* first = static_cast<const std::byte*>(data);
  commands->add(kTransfer,
                [address = buffer->address + offset, bytes = std::vector(first, first + size)](
                    CUstream stream) { upload(stream, "vkCmdUpdateBuffer", address, bytes); });
}
}
