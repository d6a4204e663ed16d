#pragma once

#include "ir/program.h"
#include "isa/amdgpu/code_object.h"

namespace lockstep::amdgpu {

/// The kernel and all that it can call, as one function.
ir::Program liftKernel(const CodeObject& object, const KernelEntry& kernel);

}  // namespace lockstep::amdgpu
