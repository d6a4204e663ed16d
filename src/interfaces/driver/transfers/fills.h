#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// Checks the addresses now.
Operation fillOperation(const CUDA_MEMSET_NODE_PARAMS& fill);

}  // namespace lockstep::driver
