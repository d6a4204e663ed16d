// The extensions that are younger than Debian's registry and headers.
#pragma once

#include "interfaces/vulkan/tables.h"

namespace lockstep::vulkan {

std::span<const VkExtensionProperties> newerExtensions();
std::span<const EntryPoint> newerEntryPoints();
std::span<const FeatureStructure> newerFeatureStructures();
void copyNewerProperties(VkBaseOutStructure& out);

}  // namespace lockstep::vulkan
