// The optional parts of Vulkan that the device has.
#include "interfaces/vulkan/features.h"

#include <vector>

#include "interfaces/vulkan/entry.h"
#include "interfaces/vulkan/newer_extensions.h"
#include "support/text.h"

namespace lockstep::vulkan {
namespace {

constexpr std::string_view kFeatures =
    "robustBufferAccess robustBufferAccess2 nullDescriptor pipelineRobustness "
    "shaderFloat64 shaderInt64 shaderInt16 shaderFloat16 shaderInt8 "
    "storageBuffer16BitAccess uniformAndStorageBuffer16BitAccess storagePushConstant16 "
    "storageBuffer8BitAccess uniformAndStorageBuffer8BitAccess storagePushConstant8 "
    "variablePointersStorageBuffer variablePointers bufferDeviceAddress "
    "shaderBufferInt64Atomics shaderSharedInt64Atomics "
    "shaderBufferFloat32Atomics shaderBufferFloat32AtomicAdd shaderBufferFloat32AtomicMinMax "
    "shaderBufferFloat64Atomics shaderBufferFloat64AtomicAdd shaderBufferFloat64AtomicMinMax "
    "shaderSharedFloat32Atomics shaderSharedFloat32AtomicAdd shaderSharedFloat32AtomicMinMax "
    "shaderSharedFloat64Atomics shaderSharedFloat64AtomicAdd shaderSharedFloat64AtomicMinMax "
    "shaderUniformBufferArrayDynamicIndexing shaderStorageBufferArrayDynamicIndexing "
    "shaderUniformBufferArrayNonUniformIndexing shaderStorageBufferArrayNonUniformIndexing "
    "descriptorBindingUniformBufferUpdateAfterBind descriptorBindingStorageBufferUpdateAfterBind "
    "descriptorBindingPartiallyBound descriptorBindingVariableDescriptorCount "
    "descriptorBindingUpdateUnusedWhilePending runtimeDescriptorArray inlineUniformBlock "
    "descriptorBindingInlineUniformBlockUpdateAfterBind "
    "scalarBlockLayout uniformBufferStandardLayout workgroupMemoryExplicitLayout "
    "workgroupMemoryExplicitLayoutScalarBlockLayout workgroupMemoryExplicitLayout8BitAccess "
    "workgroupMemoryExplicitLayout16BitAccess shaderZeroInitializeWorkgroupMemory "
    "shaderSubgroupExtendedTypes subgroupBroadcastDynamicId subgroupSizeControl "
    "computeFullSubgroups shaderSubgroupUniformControlFlow shaderMaximalReconvergence "
    "shaderSubgroupRotate shaderSubgroupRotateClustered "
    "vulkanMemoryModel vulkanMemoryModelDeviceScope vulkanMemoryModelAvailabilityVisibilityChains "
    "shaderIntegerDotProduct cooperativeMatrix cooperativeMatrixRobustBufferAccess "
    "hostQueryReset timelineSemaphore synchronization2 pipelineCreationCacheControl privateData "
    "maintenance4";

/// Empty unless it is a structure of features. Its booleans follow its header.
std::vector<std::string_view> membersOf(VkStructureType type) {
  for (const std::span<const FeatureStructure> table :
       {featureStructures(), newerFeatureStructures()}) {
    const auto found = std::ranges::find(table, type, &FeatureStructure::type);
    if (found != table.end()) return split(found->members, ' ');
  }
  return {};
}

void describe(VkStructureType type, void* booleans) {
  auto* next = static_cast<VkBool32*>(booleans);
  for (const std::string_view name : membersOf(type))
    *next++ = isAmong(name, kFeatures) ? VK_TRUE : VK_FALSE;
}

std::vector<VkExtensionProperties> allExtensions() {
  std::vector all(deviceExtensions().begin(), deviceExtensions().end());
  all.insert(all.end(), newerExtensions().begin(), newerExtensions().end());
  return all;
}

}  // namespace

std::set<std::string_view> featuresWantedBy(const VkDeviceCreateInfo& info) {
  const std::vector<VkExtensionProperties> offered = allExtensions();
  for (const std::string_view name :
       std::span(info.ppEnabledExtensionNames, info.enabledExtensionCount)) {
    if (std::ranges::any_of(offered, [&](const auto& each) { return name == each.extensionName; }))
      continue;
    noteRefusal(name);
    throw Failure{VK_ERROR_EXTENSION_NOT_PRESENT};
  }
  std::set<std::string_view> wanted;
  const auto read = [&](VkStructureType type, const void* booleans) {
    const auto* next = static_cast<const VkBool32*>(booleans);
    for (const std::string_view name : membersOf(type)) {
      if (*next++ == VK_FALSE) continue;
      if (!isAmong(name, kFeatures)) refuse("the feature " + std::string(name));
      wanted.insert(name);
    }
  };
  if (info.pEnabledFeatures != nullptr)
    read(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, info.pEnabledFeatures);
  for (auto* link = static_cast<const VkBaseInStructure*>(info.pNext); link != nullptr;
       link = link->pNext)
    read(link->sType, link + 1);
  return wanted;
}

extern "C" {

void vkGetPhysicalDeviceFeatures(VkPhysicalDevice, VkPhysicalDeviceFeatures* features) {
  describe(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2, features);
}

void vkGetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2* features) {
  vkGetPhysicalDeviceFeatures(physical, &features->features);
  for (auto* link = static_cast<VkBaseOutStructure*>(features->pNext); link != nullptr;
       link = link->pNext)
    describe(link->sType, link + 1);
}

VkResult vkEnumerateDeviceExtensionProperties(VkPhysicalDevice, const char* layer, uint32_t* count,
                                              VkExtensionProperties* out) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT : enumerate(allExtensions(), count, out);
}

VkResult vkEnumerateInstanceExtensionProperties(const char* layer, uint32_t* count,
                                                VkExtensionProperties* out) {
  return layer != nullptr ? VK_ERROR_LAYER_NOT_PRESENT
                          : enumerate(instanceExtensions(), count, out);
}
}

}  // namespace lockstep::vulkan
