// Virtual memory management: the program reserves addresses, and maps memory into them.
#pragma once

#include <cuda.h>

namespace lockstep::driver {

bool isReservedForMappings(CUdeviceptr address);

}  // namespace lockstep::driver
