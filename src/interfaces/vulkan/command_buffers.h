#pragma once

#include "interfaces/vulkan/descriptors.h"
#include "interfaces/vulkan/device.h"

namespace lockstep::vulkan {

/// What a dispatch uses.
struct Bindings {
  struct Set {
    /// Read at the submission, since it may be updated after it is bound.
    std::shared_ptr<const VkDescriptorSet_T> descriptors;
    std::vector<uint32_t> dynamicOffsets = {};
    bool isPushed = false;
  };

  VkPipeline pipeline = nullptr;
  std::array<Set, kMostSets> sets;
  std::array<uint32_t, kMostPushBytes / 4> pushConstants{};
};

}  // namespace lockstep::vulkan

struct VkCommandBuffer_T : lockstep::vulkan::Dispatchable {
  void reset();
  /// A failure is kept for vkEndCommandBuffer.
  void record(const std::function<void()>& body);
  void add(lockstep::vulkan::Step step);
  /// For work that never waits.
  void add(lockstep::vulkan::Stage stage, std::function<void(CUstream)> command);

  std::shared_ptr<lockstep::vulkan::Steps> steps = std::make_shared<lockstep::vulkan::Steps>();
  lockstep::vulkan::Bindings bound;
  VkResult result = VK_SUCCESS;
};
