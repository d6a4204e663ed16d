// The functions that HIP shares with CUDA, which the build makes, and those that do nothing.
#include "interfaces/runtime/entry_points/per_thread.h"
#include "interfaces/runtime/entry_points/unsupported.h"
#include "interfaces/runtime/hip/conversions.h"

using lockstep::as;  // NOLINT(misc-unused-using-decls): the made functions use it

#include <hip_runtime.inc>

#include "interfaces/runtime/hip/unsupported.inc"
