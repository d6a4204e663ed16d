// Submissions, and the semaphores and fences that they wait for and signal.
#include "interfaces/vulkan/command_buffers.h"

struct VkFence_T {
  std::optional<lockstep::vulkan::Mark> signal;
};

/// A binary one counts its signals and its waits.
struct VkSemaphore_T {
  using Mark = lockstep::vulkan::Mark;

  std::optional<Mark> signalOf(uint64_t value) const {
    if (value <= reached) return Mark();
    const auto found = signals.lower_bound(value);
    return found == signals.end() ? std::nullopt : std::optional(found->second);
  }

  void catchUp() {
    for (; !signals.empty() && signals.begin()->second.isReached(); signals.erase(signals.begin()))
      reached = std::max(reached, signals.begin()->first);
  }

  bool isTimeline = false;
  uint64_t reached = 0;
  std::map<uint64_t, Mark> signals = {};
  uint64_t binarySignals = 0, binaryWaits = 0;
};

namespace lockstep::vulkan {
namespace {

/// Beyond this, a signal looks for older ones to forget.
constexpr size_t kManySignals = 1024;

Step waitFor(VkSemaphore semaphore, uint64_t value, VkPipelineStageFlags2 stages) {
  return [=](Ordering& ordering) {
    const std::optional<Mark> signal =
        semaphore->signalOf(semaphore->isTimeline ? value : semaphore->binaryWaits + 1);
    if (!signal) return false;
    ordering.await(*signal, stagesAfter(stages));
    if (!semaphore->isTimeline) semaphore->signals.erase(++semaphore->binaryWaits);
    return true;
  };
}

Step signal(VkSemaphore semaphore, uint64_t value) {
  return [=](Ordering& ordering) {
    if (semaphore->signals.size() > kManySignals) semaphore->catchUp();
    semaphore->signals[semaphore->isTimeline ? value : ++semaphore->binarySignals] =
        ordering.mark(kAllStages);
    return true;
  };
}

void append(VkQueue queue, const Step& step) {
  queue->backlog.push_back({std::make_shared<const Steps>(1, step)});
}

void append(VkQueue queue, const VkSubmitInfo& info) {
  const auto* values = findInChain<VkTimelineSemaphoreSubmitInfo>(
      info.pNext, VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO);
  for (uint32_t index = 0; index < info.waitSemaphoreCount; ++index) {
    const bool hasValue = values != nullptr && index < values->waitSemaphoreValueCount;
    append(queue,
           waitFor(info.pWaitSemaphores[index], hasValue ? values->pWaitSemaphoreValues[index] : 0,
                   info.pWaitDstStageMask[index]));
  }
  for (VkCommandBuffer commands : std::span(info.pCommandBuffers, info.commandBufferCount))
    queue->backlog.push_back({commands->steps});
  for (uint32_t index = 0; index < info.signalSemaphoreCount; ++index) {
    const bool hasValue = values != nullptr && index < values->signalSemaphoreValueCount;
    append(queue, signal(info.pSignalSemaphores[index],
                         hasValue ? values->pSignalSemaphoreValues[index] : 0));
  }
}

void append(VkQueue queue, const VkSubmitInfo2& info) {
  for (const VkSemaphoreSubmitInfo& each :
       std::span(info.pWaitSemaphoreInfos, info.waitSemaphoreInfoCount))
    append(queue, waitFor(each.semaphore, each.value, each.stageMask));
  for (const VkCommandBufferSubmitInfo& each :
       std::span(info.pCommandBufferInfos, info.commandBufferInfoCount))
    queue->backlog.push_back({each.commandBuffer->steps});
  for (const VkSemaphoreSubmitInfo& each :
       std::span(info.pSignalSemaphoreInfos, info.signalSemaphoreInfoCount))
    append(queue, signal(each.semaphore, each.value));
}

template <class Info>
VkResult submit(VkQueue queue, std::span<const Info> infos, VkFence fence) {
  return queue->device->change([&] {
    for (const Info& info : infos) append(queue, info);
    if (fence == nullptr) return;
    append(queue, [fence](Ordering& ordering) {
      fence->signal = ordering.mark(kAllStages);
      return true;
    });
  });
}

}  // namespace

extern "C" {

VkResult vkQueueSubmit(VkQueue queue, uint32_t count, const VkSubmitInfo* infos, VkFence fence) {
  return submit(queue, std::span(infos, count), fence);
}

VkResult vkQueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2* infos, VkFence fence) {
  return submit(queue, std::span(infos, count), fence);
}

VkResult vkQueueWaitIdle(VkQueue queue) {
  VkFence_T fence;
  const VkResult result = vkQueueSubmit(queue, 0, nullptr, &fence);
  return result != VK_SUCCESS
             ? result
             : queue->device->wait({[&] { return fence.signal; }}, true, UINT64_MAX);
}

VkResult vkDeviceWaitIdle(VkDevice device) {
  for (VkQueue_T& queue : device->queues) {
    if (const VkResult result = vkQueueWaitIdle(&queue)) return result;
  }
  return VK_SUCCESS;
}

VkResult vkCreateFence(VkDevice, const VkFenceCreateInfo* info, const VkAllocationCallbacks*,
                       VkFence* fence) {
  return create(fence, [&] {
    return (info->flags & VK_FENCE_CREATE_SIGNALED_BIT) != 0 ? VkFence_T{Mark()} : VkFence_T();
  });
}

void vkDestroyFence(VkDevice, VkFence fence, const VkAllocationCallbacks*) { destroy(fence); }

VkResult vkResetFences(VkDevice device, uint32_t count, const VkFence* fences) {
  const std::lock_guard lock(device->mutex);
  for (VkFence fence : std::span(fences, count)) fence->signal.reset();
  return VK_SUCCESS;
}

VkResult vkWaitForFences(VkDevice device, uint32_t count, const VkFence* fences, VkBool32 wantsAll,
                         uint64_t timeout) {
  std::vector<VkDevice_T::Goal> goals;
  for (VkFence fence : std::span(fences, count))
    goals.emplace_back([fence] { return fence->signal; });
  return device->wait(goals, wantsAll != VK_FALSE, timeout);
}

VkResult vkGetFenceStatus(VkDevice device, VkFence fence) {
  const VkResult result = vkWaitForFences(device, 1, &fence, VK_TRUE, 0);
  return result == VK_TIMEOUT ? VK_NOT_READY : result;
}

VkResult vkCreateSemaphore(VkDevice, const VkSemaphoreCreateInfo* info,
                           const VkAllocationCallbacks*, VkSemaphore* semaphore) {
  const auto* type = findInChain<VkSemaphoreTypeCreateInfo>(
      info->pNext, VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO);
  const bool isTimeline = type != nullptr && type->semaphoreType == VK_SEMAPHORE_TYPE_TIMELINE;
  return create(semaphore,
                [&] { return VkSemaphore_T{isTimeline, isTimeline ? type->initialValue : 0}; });
}

void vkDestroySemaphore(VkDevice, VkSemaphore semaphore, const VkAllocationCallbacks*) {
  destroy(semaphore);
}

VkResult vkSignalSemaphore(VkDevice device, const VkSemaphoreSignalInfo* info) {
  return device->change(
      [&] { info->semaphore->reached = std::max(info->semaphore->reached, info->value); });
}

VkResult vkGetSemaphoreCounterValue(VkDevice device, VkSemaphore semaphore, uint64_t* value) {
  return device->change([&] {
    semaphore->catchUp();
    *value = semaphore->reached;
  });
}

VkResult vkWaitSemaphores(VkDevice device, const VkSemaphoreWaitInfo* info, uint64_t timeout) {
  std::vector<VkDevice_T::Goal> goals;
  goals.reserve(info->semaphoreCount);
  for (uint32_t index = 0; index < info->semaphoreCount; ++index)
    goals.emplace_back([=] { return info->pSemaphores[index]->signalOf(info->pValues[index]); });
  return device->wait(goals, (info->flags & VK_SEMAPHORE_WAIT_ANY_BIT) == 0, timeout);
}
}

}  // namespace lockstep::vulkan
