// Stream-ordered allocation. The device's allocator is quick enough that a pool only keeps count.
#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

void createDefaultPools(Gpu& gpu);

struct Pool;
const CUmemPoolProps& propertiesOf(const Pool& pool);

bool isFromPool(CUdeviceptr address);

/// The memory stays until the work that the context has now is done.
void freeWithoutWaiting(Context& context, CUdeviceptr address);

}  // namespace lockstep::driver
