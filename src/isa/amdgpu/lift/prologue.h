#pragma once

#include "isa/amdgpu/lift/wave.h"

namespace lockstep::amdgpu {

/// Sets the registers that the hardware initialises, as the kernel's descriptor asks.
void liftPrologue(Wave& wave, const KernelEntry& kernel);

}  // namespace lockstep::amdgpu
