// What make_tables.py takes from the Vulkan registry. It also gives each command a weak definition
// that refuses it by name, which the other files here replace with their own.
#pragma once

#include <vulkan/vulkan_core.h>

#include <span>
#include <string_view>

namespace lockstep::vulkan {

/// What a command's first parameter is.
enum class Level : uint8_t { Instance, Physical, Device };

struct EntryPoint {
  std::string_view name;
  PFN_vkVoidFunction function;
  Level level;
};

struct FeatureStructure {
  VkStructureType type;
  std::string_view members;  ///< Its booleans, with spaces between.
};

struct CoreProperties {
  VkPhysicalDeviceVulkan11Properties v11;
  VkPhysicalDeviceVulkan12Properties v12;
  VkPhysicalDeviceVulkan13Properties v13;
};

/// Sorted by name.
std::span<const EntryPoint> entryPoints();
std::span<const VkExtensionProperties> instanceExtensions();
std::span<const VkExtensionProperties> deviceExtensions();
std::span<const FeatureStructure> featureStructures();

/// Fills any structure whose members are all among those.
void copyProperties(const CoreProperties& all, VkBaseOutStructure& out);

// The weak definitions call these.
void noteRefusal(std::string_view what);
void refuseCommand(VkCommandBuffer commands, std::string_view name);

}  // namespace lockstep::vulkan
