// AMD's launches that record an event before the kernel and one after it.
#ifndef HIP_INCLUDE_HIP_HIP_EXT_H
#define HIP_INCLUDE_HIP_HIP_EXT_H

#include "hip_runtime.h"

template <class Launch>
hipError_t __lockstepLaunchBetween(hipEvent_t start, hipEvent_t stop, hipStream_t stream,
                                   Launch launch) {
  hipError_t error = start ? hipEventRecord(start, stream) : hipSuccess;
  if (!error) error = launch();
  return error || !stop ? error : hipEventRecord(stop, stream);
}

// The flags only permit launches to overlap.

inline hipError_t hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                     size_t sharedBytes, hipStream_t stream, hipEvent_t start,
                                     hipEvent_t stop, int /*flags*/) {
  return __lockstepLaunchBetween(start, stop, stream, [&] {
    return cudaLaunchKernel(kernel, grid, block, arguments, sharedBytes, stream);
  });
}

template <class... Parameters, class... Arguments>
void hipExtLaunchKernelGGL(void (*kernel)(Parameters...), dim3 grid, dim3 block,
                           unsigned sharedBytes, hipStream_t stream, hipEvent_t start,
                           hipEvent_t stop, unsigned /*flags*/, Arguments... arguments) {
  const cudaLaunchConfig_t config = {grid, block, sharedBytes, stream, nullptr, 0};
  __lockstepLaunchBetween(start, stop, stream,
                          [&] { return cudaLaunchKernelEx(&config, kernel, arguments...); });
}

#endif
