#pragma once

#include "interfaces/runtime/runtime.h"

/// Defines an entry point that exists only so that programs still load.
#define UNSUPPORTED(name) \
  extern "C" __LOCKSTEP_API cudaError_t name() { return lockstep::runtime::refuse(#name); }
