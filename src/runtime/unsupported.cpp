#include "runtime/unsupported.h"

#include "support/messages.h"

namespace lockstep::runtime {

cudaError_t refuse(const char* entryPoint) {
  note("error: lockstep's CUDA runtime does not support {}", entryPoint);
  return record(cudaErrorNotSupported);
}

}  // namespace lockstep::runtime

#include "runtime/unsupported.inc"
