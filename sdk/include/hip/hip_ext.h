// AMD's launch that records an event before the kernel and one after it.
#ifndef HIP_INCLUDE_HIP_HIP_EXT_H
#define HIP_INCLUDE_HIP_HIP_EXT_H

#include "hip_runtime.h"

template <class... Parameters, class... Arguments>
void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                           unsigned sharedBytes, hipStream_t stream, hipEvent_t start,
                           hipEvent_t stop, unsigned flags, Arguments... arguments) {
  [&](Parameters... converted) {
    void* addresses[] = {(void*)&converted..., nullptr};
    hipExtLaunchKernel((const void*)kernel, grid, block, addresses, sharedBytes, stream, start,
                       stop, flags);
  }(arguments...);
}

#endif
