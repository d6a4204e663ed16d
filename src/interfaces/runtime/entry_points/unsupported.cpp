#include "interfaces/runtime/entry_points/unsupported.h"

#include "interfaces/runtime/entry_points/unsupported.inc"

// The headers declare these.

extern "C" cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t* /*handle*/,
                                             cudaEvent_t /*event*/) {
  return lockstep::runtime::refuse(__func__);
}

extern "C" cudaError_t cudaIpcOpenEventHandle(cudaEvent_t* /*event*/,
                                              cudaIpcEventHandle_t /*handle*/) {
  return lockstep::runtime::refuse(__func__);
}
