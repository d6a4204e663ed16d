#pragma once

#include "runtime/runtime.h"

namespace lockstep::runtime {

/// Says on standard error that `entryPoint` is missing, and records cudaErrorNotSupported.
cudaError_t refuse(const char* entryPoint);

}  // namespace lockstep::runtime

/// Defines an entry point that exists only so that programs still load.
#define UNSUPPORTED(name) \
  extern "C" __LOCKSTEP_API cudaError_t name() { return lockstep::runtime::refuse(#name); }
