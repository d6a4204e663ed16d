// A pipeline is compiled as `lockstep build` would, and kept in the same cache.
#include "interfaces/vulkan/pipelines.h"

#include <cstring>

#include "compiler/compiler.h"
#include "interfaces/vulkan/device.h"
#include "support/error.h"
#include "support/messages.h"
#include "target/amd_chips.h"

struct VkShaderModule_T {
  std::string code;
};

struct VkPipelineCache_T {};

namespace lockstep::vulkan {
namespace {

std::string codeOf(const VkShaderModuleCreateInfo& info) {
  return {reinterpret_cast<const char*>(info.pCode), info.codeSize};
}

std::map<uint32_t, std::string> constantsOf(const VkSpecializationInfo* info) {
  std::map<uint32_t, std::string> constants;
  if (info == nullptr) return constants;
  for (const VkSpecializationMapEntry& entry : std::span(info->pMapEntries, info->mapEntryCount)) {
    uint64_t bits = 0;
    if (entry.size > sizeof bits || entry.offset + entry.size > info->dataSize)
      fail("specialisation constant {} does not lie in its data", entry.constantID);
    std::memcpy(&bits, static_cast<const char*>(info->pData) + entry.offset, entry.size);
    constants[entry.constantID] = fmt::format("{:#x}", bits);
  }
  return constants;
}

bool isRobust(const VkDevice_T& device, const VkComputePipelineCreateInfo& info) {
  for (const void* chain : {info.stage.pNext, info.pNext}) {
    const auto* own = findInChain<VkPipelineRobustnessCreateInfoEXT>(
        chain, VK_STRUCTURE_TYPE_PIPELINE_ROBUSTNESS_CREATE_INFO_EXT);
    if (own == nullptr) continue;
    return std::ranges::any_of(
        std::array{own->storageBuffers, own->uniformBuffers}, [&](auto behaviour) {
          return behaviour == VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DEVICE_DEFAULT_EXT
                     ? device.isRobust
                     : behaviour != VK_PIPELINE_ROBUSTNESS_BUFFER_BEHAVIOR_DISABLED_EXT;
        });
  }
  return device.isRobust;
}

VkPipeline_T makePipeline(const VkDevice_T& device, const VkComputePipelineCreateInfo& info) {
  const VkPipelineShaderStageCreateInfo& stage = info.stage;
  const Target& target = *device.physical.target;
  const auto* size = findInChain<VkPipelineShaderStageRequiredSubgroupSizeCreateInfo>(
      stage.pNext, VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO);
  const unsigned waveSize = size != nullptr ? size->requiredSubgroupSize : device.physical.waveSize;
  if (waveSize != usualWaveSize(target) && (waveSize != 64 || !target.features.hasWave64))
    fail("{} has no subgroups of {} invocations", target.name, waveSize);
  if (stage.module == nullptr) refuse("a pipeline without a shader module");
  const CompileOptions options{
      .target = std::string(target.name),
      .wave64 = waveSize == 64,
      .debugInfo = true,
      .forCheck = device.physical.isChecked,
      .onProgress =
          [&](std::string_view line) {
            if (device.physical.isVerbose) note("{}", line);
          },
      .shader = {.entryPoint = stage.pName,
                 .constants = constantsOf(stage.pSpecializationInfo),
                 .isRobust = isRobust(device, info),
                 .hasBaseGroup = (info.flags & VK_PIPELINE_CREATE_DISPATCH_BASE_BIT) != 0,
                 .isForDriver = true},
      .forDebugger = device.physical.isDebugged};
  Compiled compiled = compiler::compile({{"shader.spv", stage.module->code}}, Emit::Module, options,
                                        [&]() -> const Target& { return target; });
  const Gpu gpu;
  CUmodule module = nullptr;
  check(gpu->cuModuleLoadData(&module, compiled.bytes.c_str()));
  VkPipeline_T pipeline{{module, gpu->cuModuleUnload}, nullptr, *std::move(compiled.shader)};
  check(gpu->cuModuleGetFunction(&pipeline.function, module, pipeline.shader.symbol.c_str()));
  return pipeline;
}

}  // namespace

extern "C" {

VkResult vkCreateShaderModule(VkDevice, const VkShaderModuleCreateInfo* info,
                              const VkAllocationCallbacks*, VkShaderModule* module) {
  return create(module, [&] { return VkShaderModule_T{codeOf(*info)}; });
}

void vkDestroyShaderModule(VkDevice, VkShaderModule module, const VkAllocationCallbacks*) {
  destroy(module);
}

VkResult vkCreateComputePipelines(VkDevice device, VkPipelineCache, uint32_t count,
                                  const VkComputePipelineCreateInfo* infos,
                                  const VkAllocationCallbacks*, VkPipeline* pipelines) {
  std::fill_n(pipelines, count, nullptr);
  VkResult worst = VK_SUCCESS;
  for (uint32_t index = 0; index < count; ++index) {
    const VkComputePipelineCreateInfo& info = infos[index];
    const VkResult result =
        (info.flags & VK_PIPELINE_CREATE_FAIL_ON_PIPELINE_COMPILE_REQUIRED_BIT) != 0
            ? VK_PIPELINE_COMPILE_REQUIRED
            : create(&pipelines[index], [&] { return makePipeline(*device, info); });
    if (result == VK_SUCCESS) continue;
    if (worst >= VK_SUCCESS) worst = result;
    if ((info.flags & VK_PIPELINE_CREATE_EARLY_RETURN_ON_FAILURE_BIT) != 0) break;
  }
  return worst;
}

void vkDestroyPipeline(VkDevice, VkPipeline pipeline, const VkAllocationCallbacks*) {
  attempt([&] {
    const Gpu gpu;
    destroy(pipeline);
    return VK_SUCCESS;
  });
}

VkResult vkCreatePipelineCache(VkDevice, const VkPipelineCacheCreateInfo*,
                               const VkAllocationCallbacks*, VkPipelineCache* cache) {
  return create(cache, [] { return VkPipelineCache_T(); });
}

void vkDestroyPipelineCache(VkDevice, VkPipelineCache cache, const VkAllocationCallbacks*) {
  destroy(cache);
}

VkResult vkMergePipelineCaches(VkDevice, VkPipelineCache, uint32_t, const VkPipelineCache*) {
  return VK_SUCCESS;
}

VkResult vkGetPipelineCacheData(VkDevice, VkPipelineCache, size_t* size, void* data) {
  constexpr VkPipelineCacheHeaderVersionOne kHeader{sizeof kHeader,
                                                    VK_PIPELINE_CACHE_HEADER_VERSION_ONE};
  const bool fits = data == nullptr || *size >= sizeof kHeader;
  *size = fits ? sizeof kHeader : 0;
  if (data != nullptr) std::memcpy(data, &kHeader, *size);
  return fits ? VK_SUCCESS : VK_INCOMPLETE;
}
}

}  // namespace lockstep::vulkan
