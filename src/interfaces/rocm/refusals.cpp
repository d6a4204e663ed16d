// What the other files do not define.
#include "interfaces/rocm/rocm.h"

#define REFUSAL(name, symbol)                                                              \
  [[gnu::weak]] __LOCKSTEP_API CUresult refuse_##name() __asm__(LOCKSTEP_NAME_OF(symbol)); \
  CUresult refuse_##name() {                                                               \
    return lockstep::rocm::guarded([] { lockstep::rocm::refuse(#name); });                 \
  }
#define LOCKSTEP_DRIVER_FUNCTION(name) REFUSAL(name, name)
#include "interfaces/runtime/driver_functions.inc"
