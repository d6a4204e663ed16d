#pragma once

#include "rdna3/lift/wave.h"

namespace lockstep::rdna3 {

/// Sets the registers that the hardware initialises, as the kernel's descriptor asks.
void liftPrologue(Wave& wave, const Kernel& kernel);

}  // namespace lockstep::rdna3
