#pragma once

#include <vulkan/vulkan_core.h>

struct VkBuffer_T {
  VkDeviceSize size = 0;
  VkDeviceAddress address = 0;  ///< 0 until it is bound.

  /// Of a part, whose size may be VK_WHOLE_SIZE.
  VkDeviceSize sizeOf(VkDeviceSize offset, VkDeviceSize bytes) const {
    return bytes == VK_WHOLE_SIZE ? size - offset : bytes;
  }
};
