// Stream-ordered allocation. The device's allocator is quick enough that a pool only keeps count.
#pragma once

#include "driver/streams.h"

namespace lockstep::driver {

void createDefaultPool(Driver& state);

/// Allocates now, since a graph's addresses are fixed when it is built, and stores the address.
Operation graphAllocationOperation(uint64_t bytes, CUdeviceptr& address);
Operation graphFreeOperation(CUdeviceptr address);

/// Frees device or managed memory, from wherever it came. No kernel may be using it.
void releaseDeviceMemory(CUdeviceptr address);

}  // namespace lockstep::driver
