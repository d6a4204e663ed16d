// Stream memory operations: a stream writes a word, or waits until one has some value.
#pragma once

#include "interfaces/driver/streams/streams.h"

namespace lockstep::driver {

/// Checks the addresses and copies the list now.
Operation memoryOperation(const CUDA_BATCH_MEM_OP_NODE_PARAMS& batch);

}  // namespace lockstep::driver
