#include "interfaces/vulkan/device.h"

#include <chrono>

#include "interfaces/vulkan/features.h"

using namespace lockstep::vulkan;

struct VkPrivateDataSlot_T {
  std::map<uint64_t, uint64_t> values;
};

VkDevice_T::VkDevice_T(const VkPhysicalDevice_T& itsPhysical, const VkDeviceCreateInfo& info)
    : physical(itsPhysical), isRobust(featuresWantedBy(info).contains("robustBufferAccess")) {
  for (const VkDeviceQueueCreateInfo& family :
       std::span(info.pQueueCreateInfos, info.queueCreateInfoCount)) {
    if (family.queueFamilyIndex != 0 || family.queueCount > kQueues) refuse("such queues");
    while (queues.size() < family.queueCount)
      queues.push_back({{}, this, Ordering(physical.isChecked)});
  }
}

bool VkDevice_T::advance(VkQueue_T& queue) {
  bool hasMoved = false;
  for (; !queue.backlog.empty(); queue.backlog.pop_front()) {
    for (auto& [steps, next] = queue.backlog.front(); next < steps->size(); ++next) {
      if (!(*steps)[next](queue.ordering)) return hasMoved;
      hasMoved = true;
    }
  }
  return hasMoved;
}

VkResult VkDevice_T::change(const std::function<void()>& body) {
  const std::lock_guard lock(mutex);
  if (isLost_) return VK_ERROR_DEVICE_LOST;
  isLost_ = attempt([&] {
              const Gpu gpu;
              body();
              while (std::ranges::count_if(queues,
                                           [&](VkQueue_T& queue) { return advance(queue); }) != 0) {
              }
              return VK_SUCCESS;
            }) != VK_SUCCESS;
  changed_.notify_all();
  return isLost_ ? VK_ERROR_DEVICE_LOST : VK_SUCCESS;
}

VkResult VkDevice_T::wait(const std::vector<Goal>& goals, bool wantsAll, uint64_t nanoseconds) {
  using namespace std::chrono;
  constexpr uint64_t kForever = uint64_t{1} << 60;
  const auto start = steady_clock::now();
  return attempt([&] {
    std::unique_lock lock(mutex);
    while (!isLost_) {
      std::vector<Mark> marks;
      for (const Goal& goal : goals) {
        if (std::optional<Mark> mark = goal()) marks.push_back(*std::move(mark));
      }
      const size_t needed = wantsAll ? goals.size() : 1;
      if (nanoseconds >= kForever && needed == goals.size() && marks.size() == needed) {
        lock.unlock();
        std::ranges::for_each(marks, &Mark::wait);
        return VK_SUCCESS;
      }
      if (static_cast<size_t>(std::ranges::count_if(marks, &Mark::isReached)) >= needed)
        return VK_SUCCESS;
      const std::chrono::nanoseconds waited = steady_clock::now() - start;
      if (static_cast<uint64_t>(waited.count()) >= nanoseconds) return VK_TIMEOUT;
      // The driver has no wait with a time limit.
      changed_.wait_for(lock, std::min<std::chrono::nanoseconds>(waited / 16, 1ms));
    }
    return VK_ERROR_DEVICE_LOST;
  });
}

extern "C" {

VkResult vkCreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo* info,
                        const VkAllocationCallbacks*, VkDevice* device) {
  return create(device, [&] { return VkDevice_T(*physical, *info); });
}

void vkDestroyDevice(VkDevice device, const VkAllocationCallbacks*) { destroy(device); }

void vkGetDeviceQueue(VkDevice device, uint32_t, uint32_t index, VkQueue* queue) {
  *queue = index < device->queues.size() ? &device->queues[index] : nullptr;
}

void vkGetDeviceQueue2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
  vkGetDeviceQueue(device, info->queueFamilyIndex, info->queueIndex, queue);
}

VkResult vkCreatePrivateDataSlot(VkDevice, const VkPrivateDataSlotCreateInfo*,
                                 const VkAllocationCallbacks*, VkPrivateDataSlot* slot) {
  return create(slot, [] { return VkPrivateDataSlot_T(); });
}

void vkDestroyPrivateDataSlot(VkDevice, VkPrivateDataSlot slot, const VkAllocationCallbacks*) {
  destroy(slot);
}

VkResult vkSetPrivateData(VkDevice device, VkObjectType, uint64_t object, VkPrivateDataSlot slot,
                          uint64_t value) {
  return device->change([&] { slot->values[object] = value; });
}

void vkGetPrivateData(VkDevice device, VkObjectType, uint64_t object, VkPrivateDataSlot slot,
                      uint64_t* value) {
  const std::lock_guard lock(device->mutex);
  *value = slot->values.contains(object) ? slot->values.at(object) : 0;
}
}
