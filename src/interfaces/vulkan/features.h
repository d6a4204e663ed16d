#pragma once

#include <vulkan/vulkan_core.h>

#include <set>
#include <string_view>

namespace lockstep::vulkan {

/// The names of those that it turns on. Fails, naming it, if the device lacks one, or an extension.
std::set<std::string_view> featuresWantedBy(const VkDeviceCreateInfo& info);

}  // namespace lockstep::vulkan
