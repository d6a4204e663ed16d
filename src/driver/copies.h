#pragma once

#include "driver/streams.h"

namespace lockstep::driver {

// Both check the addresses now.

Operation copyOperation(const CUDA_MEMCPY3D& copy);
Operation fillOperation(const CUDA_MEMSET_NODE_PARAMS& fill);

}  // namespace lockstep::driver
