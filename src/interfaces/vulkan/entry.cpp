// What the loader calls.
#include "interfaces/vulkan/entry.h"

#include "interfaces/libraries/common/virtual_gpu.h"
#include "interfaces/vulkan/newer_extensions.h"
#include "interfaces/vulkan/tables.h"
#include "support/messages.h"

namespace lockstep::vulkan {
namespace {

constexpr uint32_t kLoaderInterface = 5;

PFN_vkVoidFunction findEntryPoint(std::string_view name, std::optional<Level> level) {
  for (const std::span<const EntryPoint> table : {entryPoints(), newerEntryPoints()}) {
    const auto found = std::ranges::lower_bound(table, name, {}, &EntryPoint::name);
    if (found != table.end() && found->name == name && found->level == level.value_or(found->level))
      return found->function;
  }
  return nullptr;
}

}  // namespace

void noteRefusal(std::string_view what) {
  note("error: the Vulkan driver is only for compute shaders and buffers, and does not support {}",
       what);
}

void refuse(std::string_view what) {
  noteRefusal(what);
  throw Failure{VK_ERROR_FEATURE_NOT_PRESENT};
}

VkResult attempt(const std::function<VkResult()>& body) noexcept {
  try {
    return body();
  } catch (const Failure& failure) {
    return failure.result;
  } catch (const libraries::DriverFailure& failure) {
    return failure.result == CUDA_ERROR_OUT_OF_MEMORY ? VK_ERROR_OUT_OF_DEVICE_MEMORY
                                                      : VK_ERROR_DEVICE_LOST;
  } catch (const std::bad_alloc&) {
    return VK_ERROR_OUT_OF_HOST_MEMORY;
  } catch (const std::exception& error) {
    noteError(error);
    return VK_ERROR_UNKNOWN;
  }
}

extern "C" {

PFN_vkVoidFunction vkGetDeviceProcAddr(VkDevice, const char* name) {
  return findEntryPoint(name, Level::Device);
}

PFN_vkVoidFunction vkGetInstanceProcAddr(VkInstance, const char* name) {
  return findEntryPoint(name, std::nullopt);
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetInstanceProcAddr(VkInstance instance,
                                                                            const char* name) {
  return vkGetInstanceProcAddr(instance, name);
}

[[gnu::visibility("default")]] PFN_vkVoidFunction vk_icdGetPhysicalDeviceProcAddr(
    VkInstance, const char* name) {
  return findEntryPoint(name, Level::Physical);
}

[[gnu::visibility("default")]] VkResult vk_icdNegotiateLoaderICDInterfaceVersion(
    uint32_t* version) {
  *version = std::min(*version, kLoaderInterface);
  return VK_SUCCESS;
}
}

}  // namespace lockstep::vulkan
