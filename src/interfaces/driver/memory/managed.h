#pragma once

#include "interfaces/driver/driver.h"

namespace lockstep::driver {

/// The host can reach all device memory, so any variable of a module will serve as a managed one.
void treatAsManaged(const engine::Range& variable);

bool isManaged(const engine::Allocation& allocation, CUdeviceptr address);

}  // namespace lockstep::driver
