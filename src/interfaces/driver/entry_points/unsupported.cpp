// The entry points of CUDA 13 that the virtual GPU lacks. They exist so that programs still load.
// This file does without cuda.h, whose macros would rename the first versions of functions.
#include "support/messages.h"

namespace {

constexpr int kNotSupported = 801;

int refuse(const char* name) {
  lockstep::note("error: the virtual GPU does not support {}", name);
  return kNotSupported;
}

}  // namespace

#define UNSUPPORTED(name) \
  extern "C" __attribute__((visibility("default"))) int name() { return refuse(#name); }
#include "interfaces/driver/entry_points/unsupported.inc"
