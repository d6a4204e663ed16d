// A device and its queues. There is no thread: a submission goes to the virtual GPU's streams at
// once. If it waits for what nobody has signalled yet, the rest stays in the queue, and whoever
// signals carries on with it.
#pragma once

#include <condition_variable>
#include <deque>
#include <map>
#include <mutex>
#include <optional>

#include "interfaces/vulkan/ordering.h"
#include "interfaces/vulkan/physical_device.h"

namespace lockstep::vulkan {

/// False if it cannot be done yet, and so has done nothing.
using Step = std::function<bool(Ordering&)>;
using Steps = std::vector<Step>;

}  // namespace lockstep::vulkan

struct VkQueue_T : lockstep::vulkan::Dispatchable {
  struct Pending {
    std::shared_ptr<const lockstep::vulkan::Steps> steps;
    size_t next = 0;
  };

  VkDevice device;
  lockstep::vulkan::Ordering ordering;
  std::deque<Pending> backlog = {};
};

struct VkDevice_T : lockstep::vulkan::Dispatchable {
  using Mark = lockstep::vulkan::Mark;
  /// Gives nothing while what it awaits has not been submitted.
  using Goal = std::function<std::optional<Mark>()>;

  VkDevice_T(const VkPhysicalDevice_T& itsPhysical, const VkDeviceCreateInfo& info);

  /// Makes a change under the lock, and lets the queues go on.
  VkResult change(const std::function<void()>& body);
  /// For all of the goals, or any.
  VkResult wait(const std::vector<Goal>& goals, bool wantsAll, uint64_t nanoseconds);

  const VkPhysicalDevice_T& physical;
  bool isRobust = false;
  std::deque<VkQueue_T> queues;

  /// Guards the queues, fences, semaphores, events, queries and private data.
  std::mutex mutex;

 private:
  bool advance(VkQueue_T& queue);

  std::condition_variable changed_;
  bool isLost_ = false;
};
