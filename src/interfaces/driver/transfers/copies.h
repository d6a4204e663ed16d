#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// Checks the addresses now.
Operation copyOperation(const CUDA_MEMCPY3D& copy);

}  // namespace lockstep::driver
