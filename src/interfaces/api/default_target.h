#pragma once

#include "target/target.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::api {

/// The newest target whose code runs on the NVIDIA GPU that is device 0; sm_80 if there is no such
/// GPU, or the virtual one is chosen.
const Target& detectTarget(device::DeviceChoice choice = device::deviceChoiceFromEnvironment());

}  // namespace lockstep::api
