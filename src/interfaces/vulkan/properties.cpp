// The device's limits. Those for images and drawing are the least that Vulkan allows.
#include <fmt/core.h>

#include "interfaces/vulkan/newer_extensions.h"
#include "interfaces/vulkan/physical_device.h"
#include "target/amd_chips.h"

namespace lockstep::vulkan {
namespace {

constexpr uint32_t kMostDynamicBuffers = 16;
constexpr uint32_t kMostThreads = 1024;
constexpr uint32_t kUniformAlignment = 64, kStorageAlignment = 16;

template <class Value, class... Fields>
void setAll(Value value, Fields&... fields) {
  ((fields = value), ...);
}

template <size_t kSize>
void setText(char (&field)[kSize], std::string_view text) {
  field[text.copy(field, kSize - 1)] = '\0';
}

void addLeastGraphics(VkPhysicalDeviceLimits& l) {
  setAll(4096, l.maxImageDimension1D, l.maxImageDimension2D, l.maxImageDimensionCube,
         l.maxFramebufferWidth, l.maxFramebufferHeight, l.maxViewportDimensions[0],
         l.maxViewportDimensions[1], l.maxSamplerAllocationCount);
  setAll(256, l.maxImageDimension3D, l.maxImageArrayLayers, l.maxFramebufferLayers,
         l.minTexelBufferOffsetAlignment);
  setAll(96, l.maxDescriptorSetSamplers, l.maxDescriptorSetSampledImages);
  setAll(64, l.maxVertexOutputComponents, l.maxFragmentInputComponents);
  setAll(16, l.maxPerStageDescriptorSamplers, l.maxPerStageDescriptorSampledImages,
         l.maxVertexInputAttributes, l.maxVertexInputBindings);
  setAll(4, l.maxPerStageDescriptorStorageImages, l.maxPerStageDescriptorInputAttachments,
         l.maxDescriptorSetInputAttachments, l.maxFragmentOutputAttachments, l.maxColorAttachments,
         l.subPixelPrecisionBits, l.subTexelPrecisionBits, l.mipmapPrecisionBits);
  setAll(1, l.maxDrawIndirectCount, l.maxSamplerAnisotropy, l.maxViewports, l.maxSampleMaskWords,
         l.storageImageSampleCounts, l.pointSizeRange[0], l.pointSizeRange[1], l.lineWidthRange[0],
         l.lineWidthRange[1]);
  setAll(VK_SAMPLE_COUNT_1_BIT | VK_SAMPLE_COUNT_4_BIT, l.framebufferColorSampleCounts,
         l.framebufferDepthSampleCounts, l.framebufferStencilSampleCounts,
         l.framebufferNoAttachmentsSampleCounts, l.sampledImageColorSampleCounts,
         l.sampledImageIntegerSampleCounts, l.sampledImageDepthSampleCounts,
         l.sampledImageStencilSampleCounts);
  l.maxDescriptorSetStorageImages = 24;
  l.maxTexelBufferElements = 65536;
  l.maxVertexInputAttributeOffset = 2047;
  l.maxVertexInputBindingStride = 2048;
  l.maxDrawIndexedIndexValue = (1 << 24) - 1;
  l.maxSamplerLodBias = 2;
  l.viewportBoundsRange[0] = -8192;
  l.viewportBoundsRange[1] = 8191;
  l.minTexelOffset = -8;
  l.maxTexelOffset = 7;
}

VkPhysicalDeviceLimits limitsOf(const Target& target) {
  VkPhysicalDeviceLimits l{
      .maxUniformBufferRange = 65536,
      .maxStorageBufferRange = INT32_MAX,
      .maxPushConstantsSize = kMostPushBytes,
      .maxMemoryAllocationCount = kManyDescriptors,
      .bufferImageGranularity = 1,
      .maxBoundDescriptorSets = kMostSets,
      .maxComputeSharedMemorySize = target.defaultSharedBytes(),
      .maxComputeWorkGroupCount = {target.features.limitsGridThreads ? UINT32_MAX / kMostThreads
                                                                     : kMostGroupsInX,
                                   kMostGroupsInYOrZ, kMostGroupsInYOrZ},
      .maxComputeWorkGroupInvocations = kMostThreads,
      .maxComputeWorkGroupSize = {kMostThreads, kMostThreads, 64},
      .minMemoryMapAlignment = 64,
      .minUniformBufferOffsetAlignment = kUniformAlignment,
      .minStorageBufferOffsetAlignment = kStorageAlignment,
      .timestampComputeAndGraphics = VK_TRUE,
      .timestampPeriod = 1,
      .discreteQueuePriorities = 2,
      .optimalBufferCopyOffsetAlignment = 1,
      .optimalBufferCopyRowPitchAlignment = 1,
      .nonCoherentAtomSize = 64};
  setAll(kManyDescriptors, l.maxPerStageDescriptorUniformBuffers,
         l.maxPerStageDescriptorStorageBuffers, l.maxPerStageResources,
         l.maxDescriptorSetUniformBuffers, l.maxDescriptorSetStorageBuffers,
         l.maxFragmentCombinedOutputResources);
  setAll(kMostDynamicBuffers, l.maxDescriptorSetUniformBuffersDynamic,
         l.maxDescriptorSetStorageBuffersDynamic);
  addLeastGraphics(l);
  return l;
}

void describe(VkPhysicalDeviceVulkan11Properties& p, const VkPhysicalDevice_T& physical) {
  constexpr VkSubgroupFeatureFlags kBasicToQuad = 0xff, kRotations = 0x600;
  for (uint8_t* id : {p.deviceUUID, p.driverUUID})
    std::ranges::copy(std::string_view("lockstep"), id);
  p.subgroupSize = physical.waveSize;
  p.subgroupSupportedStages =
      VK_SHADER_STAGE_COMPUTE_BIT | (claimsGraphics() ? VK_SHADER_STAGE_FRAGMENT_BIT : 0);
  p.subgroupSupportedOperations = kBasicToQuad | kRotations;
  p.maxMultiviewViewCount = 6;
  p.maxMultiviewInstanceIndex = (1 << 27) - 1;
  p.maxPerSetDescriptors = kManyDescriptors;
  p.maxMemoryAllocationSize = kLargestBuffer;
}

/// Its conformance version stays 0.
void describe(VkPhysicalDeviceVulkan12Properties& p) {
  setText(p.driverName, "lockstep");
  setText(p.driverInfo, "compute only, on the virtual GPU");
  setAll(VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL, p.denormBehaviorIndependence,
         p.roundingModeIndependence);
  setAll(VK_TRUE, p.shaderSignedZeroInfNanPreserveFloat16, p.shaderSignedZeroInfNanPreserveFloat32,
         p.shaderSignedZeroInfNanPreserveFloat64, p.shaderDenormPreserveFloat16,
         p.shaderDenormPreserveFloat32, p.shaderDenormPreserveFloat64,
         p.shaderDenormFlushToZeroFloat16, p.shaderDenormFlushToZeroFloat32,
         p.shaderDenormFlushToZeroFloat64, p.shaderRoundingModeRTEFloat16,
         p.shaderRoundingModeRTEFloat32, p.shaderRoundingModeRTEFloat64,
         p.shaderRoundingModeRTZFloat16, p.shaderRoundingModeRTZFloat32,
         p.shaderRoundingModeRTZFloat64, p.robustBufferAccessUpdateAfterBind);
  setAll(kManyDescriptors, p.maxUpdateAfterBindDescriptorsInAllPools,
         p.maxPerStageUpdateAfterBindResources,
         p.maxPerStageDescriptorUpdateAfterBindUniformBuffers,
         p.maxPerStageDescriptorUpdateAfterBindStorageBuffers,
         p.maxDescriptorSetUpdateAfterBindUniformBuffers,
         p.maxDescriptorSetUpdateAfterBindStorageBuffers);
  setAll(kMostDynamicBuffers, p.maxDescriptorSetUpdateAfterBindUniformBuffersDynamic,
         p.maxDescriptorSetUpdateAfterBindStorageBuffersDynamic);
  p.maxTimelineSemaphoreValueDifference = UINT64_MAX;
}

void describe(VkPhysicalDeviceVulkan13Properties& p, const Target& target) {
  p.minSubgroupSize = usualWaveSize(target);
  p.maxSubgroupSize = target.features.hasWave64 ? 64 : 32;
  p.maxComputeWorkgroupSubgroups = kMostThreads / p.minSubgroupSize;
  p.requiredSubgroupSizeStages = VK_SHADER_STAGE_COMPUTE_BIT;
  setAll(256, p.maxInlineUniformBlockSize, p.storageTexelBufferOffsetAlignmentBytes,
         p.uniformTexelBufferOffsetAlignmentBytes);
  p.maxInlineUniformTotalSize = 4096;
  setAll(16, p.maxPerStageDescriptorInlineUniformBlocks,
         p.maxPerStageDescriptorUpdateAfterBindInlineUniformBlocks,
         p.maxDescriptorSetInlineUniformBlocks,
         p.maxDescriptorSetUpdateAfterBindInlineUniformBlocks);
  p.maxBufferSize = kLargestBuffer;
}

void describeExtensions(void* chain) {
  if (auto* push = findOutput<VkPhysicalDevicePushDescriptorPropertiesKHR>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PUSH_DESCRIPTOR_PROPERTIES_KHR))
    push->maxPushDescriptors = 32;
  if (auto* robust = findOutput<VkPhysicalDeviceRobustness2PropertiesEXT>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ROBUSTNESS_2_PROPERTIES_EXT))
    setAll(1, robust->robustStorageBufferAccessSizeAlignment,
           robust->robustUniformBufferAccessSizeAlignment);
  if (auto* p = findOutput<VkPhysicalDevicePipelineRobustnessPropertiesEXT>(
          chain, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_ROBUSTNESS_PROPERTIES_EXT)) {
    setAll(VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT, p->defaultRobustnessStorageBuffers,
           p->defaultRobustnessUniformBuffers, p->defaultRobustnessVertexInputs);
    p->defaultRobustnessImages = VK_PIPELINE_ROBUSTNESS_IMAGE_BEHAVIOR_DISABLED_EXT;
  }
}

}  // namespace

extern "C" {

void vkGetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties* out) {
  *out = {.apiVersion = VK_API_VERSION_1_3,
          .driverVersion = 1,
          .deviceType = VK_PHYSICAL_DEVICE_TYPE_VIRTUAL_GPU,
          .limits = limitsOf(*physical->target)};
  setText(out->deviceName, fmt::format("lockstep virtual GPU ({})", physical->target->name));
}

void vkGetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2* out) {
  vkGetPhysicalDeviceProperties(physical, &out->properties);
  // Khronos has given us no driver id.
  // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization)
  CoreProperties all{};
  describe(all.v11, *physical);
  describe(all.v12);
  describe(all.v13, *physical->target);
  for (auto* link = static_cast<VkBaseOutStructure*>(out->pNext); link != nullptr;
       link = link->pNext) {
    copyProperties(all, *link);
    copyNewerProperties(*link);
  }
  describeExtensions(out->pNext);
}
}

}  // namespace lockstep::vulkan
