#pragma once

#include "target/target.h"

namespace lockstep::api {

/// The newest target whose code runs on the NVIDIA GPU that is device 0; sm_80 if there is no such
/// GPU, or LOCKSTEP_DEVICE asks for the virtual one.
const Target& detectTarget();

}  // namespace lockstep::api
