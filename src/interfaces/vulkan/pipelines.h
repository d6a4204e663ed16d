#pragma once

#include "interfaces/vulkan/gpu.h"
#include "lockstep/compile.h"

struct VkPipeline_T {
  std::shared_ptr<CUmod_st> module;
  CUfunction function = nullptr;
  lockstep::ShaderInterface shader;
};
