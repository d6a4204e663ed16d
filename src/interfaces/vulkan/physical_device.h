#pragma once

#include "interfaces/vulkan/entry.h"
#include "target/target.h"

struct VkPhysicalDevice_T : lockstep::vulkan::Dispatchable {
  const lockstep::Target* target = nullptr;
  unsigned waveSize = 32;  ///< Unless a pipeline asks for another.
  bool isChecked = false;
  bool isDebugged = false;
  bool isVerbose = false;
};

namespace lockstep::vulkan {

constexpr uint32_t kQueues = 4;
constexpr uint32_t kMostSets = 8;
constexpr uint32_t kManyDescriptors = 1 << 20;
constexpr uint32_t kMostPushBytes = 256;
constexpr uint32_t kMostGroupsInX = INT32_MAX, kMostGroupsInYOrZ = 65535;
constexpr VkDeviceSize kLargestBuffer = VkDeviceSize{1} << 34;
constexpr VkDeviceSize kMemoryAlignment = 256;

/// All but the first can be mapped.
enum MemoryType : uint32_t { kDeviceMemory, kHostMemory, kMappedDeviceMemory, kMemoryTypes };

/// Some libraries pass over a device that cannot draw, even for programs that only compute.
bool claimsGraphics();

}  // namespace lockstep::vulkan
