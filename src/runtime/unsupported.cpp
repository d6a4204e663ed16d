// The entry points of CUDA 13 that this runtime lacks. They exist so that programs still load.
#include "runtime/runtime.h"
#include "support/messages.h"

namespace {

cudaError_t refuse(const char* name) {
  lockstep::note("error: lockstep's CUDA runtime does not support {}", name);
  return lockstep::runtime::record(cudaErrorNotSupported);
}

}  // namespace

#define UNSUPPORTED(name) \
  extern "C" __LOCKSTEP_API cudaError_t name() { return refuse(#name); }
#include "runtime/unsupported.inc"
