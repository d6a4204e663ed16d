// Pipeline barriers and events. Only their stages count: each is taken to cover all memory.
#include "interfaces/vulkan/command_buffers.h"

struct VkEvent_T {
  std::optional<lockstep::vulkan::Mark> signal;
};

namespace lockstep::vulkan {
namespace {

struct Dependency {
  VkPipelineStageFlags2 before = 0, after = 0;
};

std::vector<Dependency> dependenciesIn(const VkDependencyInfo& info) {
  std::vector<Dependency> all;
  const auto add = [&](const auto* barriers, uint32_t count) {
    for (const auto& barrier : std::span(barriers, count))
      all.push_back({barrier.srcStageMask, barrier.dstStageMask});
  };
  add(info.pMemoryBarriers, info.memoryBarrierCount);
  add(info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount);
  return all;
}

Dependency unionOf(const VkDependencyInfo& info) {
  Dependency all;
  for (const Dependency& each : dependenciesIn(info))
    all = {all.before | each.before, all.after | each.after};
  return all;
}

void addBarrier(VkCommandBuffer commands, Dependency dependency) {
  commands->add([dependency](Ordering& ordering) {
    ordering.barrier(stagesBefore(dependency.before), stagesAfter(dependency.after));
    return true;
  });
}

void addSignal(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2 stages) {
  commands->add([=](Ordering& ordering) {
    if (!event->signal) event->signal = ordering.mark(stagesBefore(stages));
    return true;
  });
}

void addWait(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2 stages) {
  commands->add([=](Ordering& ordering) {
    if (event->signal) ordering.await(*event->signal, stagesAfter(stages));
    return event->signal.has_value();
  });
}

}  // namespace

extern "C" {

void vkCmdPipelineBarrier(VkCommandBuffer commands, VkPipelineStageFlags before,
                          VkPipelineStageFlags after, VkDependencyFlags, uint32_t,
                          const VkMemoryBarrier*, uint32_t, const VkBufferMemoryBarrier*, uint32_t,
                          const VkImageMemoryBarrier*) {
  addBarrier(commands, {before, after});
}

void vkCmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo* info) {
  for (const Dependency& dependency : dependenciesIn(*info)) addBarrier(commands, dependency);
}

VkResult vkCreateEvent(VkDevice, const VkEventCreateInfo*, const VkAllocationCallbacks*,
                       VkEvent* event) {
  return create(event, [] { return VkEvent_T(); });
}

void vkDestroyEvent(VkDevice, VkEvent event, const VkAllocationCallbacks*) { destroy(event); }

VkResult vkGetEventStatus(VkDevice device, VkEvent event) {
  const VkResult result = device->wait({[&] { return event->signal; }}, true, 0);
  return result == VK_SUCCESS ? VK_EVENT_SET : result == VK_TIMEOUT ? VK_EVENT_RESET : result;
}

VkResult vkSetEvent(VkDevice device, VkEvent event) {
  return device->change([&] { event->signal.emplace(); });
}

VkResult vkResetEvent(VkDevice device, VkEvent event) {
  return device->change([&] { event->signal.reset(); });
}

void vkCmdSetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages) {
  addSignal(commands, event, stages);
}

void vkCmdSetEvent2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo* info) {
  addSignal(commands, event, unionOf(*info).before);
}

void vkCmdResetEvent2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2) {
  commands->add([=](Ordering&) {
    event->signal.reset();
    return true;
  });
}

void vkCmdResetEvent(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags stages) {
  vkCmdResetEvent2(commands, event, stages);
}

void vkCmdWaitEvents(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                     VkPipelineStageFlags, VkPipelineStageFlags after, uint32_t,
                     const VkMemoryBarrier*, uint32_t, const VkBufferMemoryBarrier*, uint32_t,
                     const VkImageMemoryBarrier*) {
  for (VkEvent event : std::span(events, count)) addWait(commands, event, after);
}

void vkCmdWaitEvents2(VkCommandBuffer commands, uint32_t count, const VkEvent* events,
                      const VkDependencyInfo* infos) {
  for (uint32_t index = 0; index < count; ++index)
    addWait(commands, events[index], unionOf(infos[index]).after);
}
}

}  // namespace lockstep::vulkan
