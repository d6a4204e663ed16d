#include "interfaces/vulkan/newer_extensions.h"

#include <array>

#include "interfaces/vulkan/entry.h"

namespace lockstep::vulkan {
namespace {

/// An extension's structures are numbered from its own number.
constexpr uint32_t typeOf(uint32_t extension, uint32_t offset) {
  return 1'000'000'000 + 1000 * (extension - 1) + offset;
}

constexpr uint32_t kSubgroupRotate = 417, kMaximalReconvergence = 435, kCooperativeMatrix = 507;

enum Component : uint32_t { kF16, kF32, kI8 = 3, kI32 = 5, kU8 = 7, kU32 = 9 };

struct MatrixShape {
  uint32_t m, n, k;
  Component a, b, c, result;
  VkBool32 saturates = VK_FALSE;
  uint32_t scope = 3;  ///< The subgroup.
};

struct MatrixProperties {
  VkBaseOutStructure header;
  MatrixShape shape;
};

/// Those that both vendors' cards offer.
VkResult listMatrixShapes(VkPhysicalDevice, uint32_t* count, MatrixProperties* out) {
  constexpr auto kShapes = std::to_array<MatrixShape>({{16, 16, 16, kF16, kF16, kF16, kF16},
                                                       {16, 16, 16, kF16, kF16, kF32, kF32},
                                                       {16, 16, 16, kI8, kI8, kI32, kI32},
                                                       {16, 16, 16, kU8, kU8, kU32, kU32}});
  return enumerate(kShapes, count, out,
                   [](MatrixProperties& to, const MatrixShape& shape) { to.shape = shape; });
}

}  // namespace

std::span<const VkExtensionProperties> newerExtensions() {
  static const auto all =
      std::to_array<VkExtensionProperties>({{"VK_KHR_cooperative_matrix", 2},
                                            {"VK_KHR_shader_maximal_reconvergence", 1},
                                            {"VK_KHR_shader_subgroup_rotate", 2}});
  return all;
}

std::span<const EntryPoint> newerEntryPoints() {
  static const std::array all{EntryPoint{"vkGetPhysicalDeviceCooperativeMatrixPropertiesKHR",
                                         reinterpret_cast<PFN_vkVoidFunction>(listMatrixShapes),
                                         Level::Physical}};
  return all;
}

std::span<const FeatureStructure> newerFeatureStructures() {
  static const auto all = std::to_array<FeatureStructure>(
      {{VkStructureType(typeOf(kCooperativeMatrix, 0)),
        "cooperativeMatrix cooperativeMatrixRobustBufferAccess"},
       {VkStructureType(typeOf(kMaximalReconvergence, 0)), "shaderMaximalReconvergence"},
       {VkStructureType(typeOf(kSubgroupRotate, 0)),
        "shaderSubgroupRotate shaderSubgroupRotateClustered"}});
  return all;
}

void copyNewerProperties(VkBaseOutStructure& out) {
  if (out.sType == typeOf(kCooperativeMatrix, 2))
    *reinterpret_cast<VkShaderStageFlags*>(&out + 1) = VK_SHADER_STAGE_COMPUTE_BIT;
}

}  // namespace lockstep::vulkan
