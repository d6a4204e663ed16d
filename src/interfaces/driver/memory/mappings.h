// Virtual memory management: the program reserves addresses, and maps memory into them.
#pragma once

#include <cuda.h>

#include <optional>

#include "virtual_gpu/engine/launch.h"

namespace lockstep::driver {

/// The reservation that holds `address`, if any.
std::optional<engine::Range> reservedRangeAt(CUdeviceptr address);

}  // namespace lockstep::driver
