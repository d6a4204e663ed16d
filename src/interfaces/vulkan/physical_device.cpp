// The instance, and what its one device says of its queues, its memory and its lack of images.
#include "interfaces/vulkan/physical_device.h"

#include <array>

#include "interfaces/vulkan/gpu.h"
#include "support/process.h"
#include "target/amd_chips.h"
#include "virtual_gpu/settings/settings.h"

struct VkInstance_T : lockstep::vulkan::Dispatchable {
  VkPhysicalDevice_T physical;
};

namespace lockstep::vulkan {
namespace {

std::array<VkQueueFamilyProperties, 1> queueFamilies() {
  const VkQueueFlags flags =
      VK_QUEUE_COMPUTE_BIT | VK_QUEUE_TRANSFER_BIT | (claimsGraphics() ? VK_QUEUE_GRAPHICS_BIT : 0);
  return {{{flags, kQueues, 64, {1, 1, 1}}}};
}

/// The free bytes, and all.
std::pair<size_t, size_t> measureMemory() {
  std::pair<size_t, size_t> bytes;
  attempt([&] {
    check(Gpu()->cuMemGetInfo(&bytes.first, &bytes.second));
    return VK_SUCCESS;
  });
  return bytes;
}

}  // namespace

bool claimsGraphics() { return environmentVariable("LOCKSTEP_VULKAN_GRAPHICS") == "1"; }

extern "C" {

VkResult vkEnumerateInstanceVersion(uint32_t* version) {
  *version = VK_API_VERSION_1_3;
  return VK_SUCCESS;
}

VkResult vkCreateInstance(const VkInstanceCreateInfo*, const VkAllocationCallbacks*,
                          VkInstance* instance) {
  return create(instance, [] {
    const device::Settings settings = device::Settings::fromEnvironment();
    const Target* target = settings.target != nullptr ? settings.target : &defaultTarget();
    return VkInstance_T{
        {},
        {{},
         target,
         target->features.pairsProcessors ? settings.waveSize.value_or(32) : usualWaveSize(*target),
         settings.isChecked(),
         settings.isDebugged(),
         settings.verbose}};
  });
}

void vkDestroyInstance(VkInstance instance, const VkAllocationCallbacks*) { destroy(instance); }

VkResult vkEnumeratePhysicalDevices(VkInstance instance, uint32_t* count, VkPhysicalDevice* out) {
  return enumerate(std::array{&instance->physical}, count, out);
}

VkResult vkEnumeratePhysicalDeviceGroups(VkInstance instance, uint32_t* count,
                                         VkPhysicalDeviceGroupProperties* out) {
  return enumerate(std::array{&instance->physical}, count, out,
                   [](auto& group, VkPhysicalDevice only) {
                     group = {group.sType, group.pNext, 1, {only}, VK_FALSE};
                   });
}

void vkGetPhysicalDeviceQueueFamilyProperties(VkPhysicalDevice, uint32_t* count,
                                              VkQueueFamilyProperties* out) {
  enumerate(queueFamilies(), count, out);
}

void vkGetPhysicalDeviceQueueFamilyProperties2(VkPhysicalDevice, uint32_t* count,
                                               VkQueueFamilyProperties2* out) {
  enumerate(queueFamilies(), count, out,
            [](auto& to, const auto& family) { to.queueFamilyProperties = family; });
}

void vkGetPhysicalDeviceMemoryProperties(VkPhysicalDevice, VkPhysicalDeviceMemoryProperties* out) {
  constexpr VkMemoryPropertyFlags kLocal = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
  constexpr VkMemoryPropertyFlags kMapped = VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                            VK_MEMORY_PROPERTY_HOST_COHERENT_BIT |
                                            VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  const size_t bytes = measureMemory().second;
  *out = {kMemoryTypes,
          {{kLocal, 0}, {kMapped, 1}, {kLocal | kMapped, 0}},
          2,
          {{bytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT}, {bytes, 0}}};
}

void vkGetPhysicalDeviceMemoryProperties2(VkPhysicalDevice physical,
                                          VkPhysicalDeviceMemoryProperties2* out) {
  vkGetPhysicalDeviceMemoryProperties(physical, &out->memoryProperties);
  if (auto* budget = findOutput<VkPhysicalDeviceMemoryBudgetPropertiesEXT>(
          out->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT)) {
    const auto [free, all] = measureMemory();
    *budget = {budget->sType, budget->pNext, {all, all}, {all - free, 0}};
  }
}

void vkGetPhysicalDeviceFormatProperties(VkPhysicalDevice, VkFormat, VkFormatProperties* out) {
  *out = {};
}

void vkGetPhysicalDeviceFormatProperties2(VkPhysicalDevice, VkFormat, VkFormatProperties2* out) {
  out->formatProperties = {};
  if (auto* more =
          findOutput<VkFormatProperties3>(out->pNext, VK_STRUCTURE_TYPE_FORMAT_PROPERTIES_3))
    *more = {more->sType, more->pNext};
}

VkResult vkGetPhysicalDeviceImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType,
                                                  VkImageTiling, VkImageUsageFlags,
                                                  VkImageCreateFlags,
                                                  VkImageFormatProperties* out) {
  *out = {};
  return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

VkResult vkGetPhysicalDeviceImageFormatProperties2(VkPhysicalDevice,
                                                   const VkPhysicalDeviceImageFormatInfo2*,
                                                   VkImageFormatProperties2* out) {
  out->imageFormatProperties = {};
  return VK_ERROR_FORMAT_NOT_SUPPORTED;
}

void vkGetPhysicalDeviceSparseImageFormatProperties(VkPhysicalDevice, VkFormat, VkImageType,
                                                    VkSampleCountFlagBits, VkImageUsageFlags,
                                                    VkImageTiling, uint32_t* count,
                                                    VkSparseImageFormatProperties*) {
  *count = 0;
}

void vkGetPhysicalDeviceSparseImageFormatProperties2(VkPhysicalDevice,
                                                     const VkPhysicalDeviceSparseImageFormatInfo2*,
                                                     uint32_t* count,
                                                     VkSparseImageFormatProperties2*) {
  *count = 0;
}

void vkGetPhysicalDeviceExternalBufferProperties(VkPhysicalDevice,
                                                 const VkPhysicalDeviceExternalBufferInfo*,
                                                 VkExternalBufferProperties* out) {
  out->externalMemoryProperties = {};
}

void vkGetPhysicalDeviceExternalFenceProperties(VkPhysicalDevice,
                                                const VkPhysicalDeviceExternalFenceInfo*,
                                                VkExternalFenceProperties* out) {
  *out = {out->sType, out->pNext};
}

void vkGetPhysicalDeviceExternalSemaphoreProperties(VkPhysicalDevice,
                                                    const VkPhysicalDeviceExternalSemaphoreInfo*,
                                                    VkExternalSemaphoreProperties* out) {
  *out = {out->sType, out->pNext};
}

VkResult vkGetPhysicalDeviceToolProperties(VkPhysicalDevice, uint32_t* count,
                                           VkPhysicalDeviceToolProperties*) {
  *count = 0;
  return VK_SUCCESS;
}
}

}  // namespace lockstep::vulkan
