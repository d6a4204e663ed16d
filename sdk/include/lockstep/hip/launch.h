// What clang turns <<<...>>> into when it builds for AMD, whatever the language.
#pragma once

namespace __lockstep {
#ifdef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
using Status = hipError_t;
using Stream = hipStream_t;
#else
using Status = cudaError_t;
using Stream = cudaStream_t;
#endif
}  // namespace __lockstep

extern "C" {
__LOCKSTEP_API __lockstep::Status hipLaunchKernel(const void* kernel, dim3 grid, dim3 block,
                                                  void** arguments, size_t sharedBytes = 0,
                                                  __lockstep::Stream stream = 0);
#if defined(HIP_API_PER_THREAD_DEFAULT_STREAM) || defined(CUDA_API_PER_THREAD_DEFAULT_STREAM)
// clang calls the plain hipLaunchKernel, so the stream is replaced before.
__LOCKSTEP_API __lockstep::Status __lockstepHipPush(
    dim3 grid, dim3 block, size_t sharedBytes,
    __lockstep::Stream stream) __asm__("__hipPushCallConfiguration");
}
static inline __lockstep::Status __hipPushCallConfiguration(dim3 grid, dim3 block,
                                                            size_t sharedBytes = 0,
                                                            __lockstep::Stream stream = 0) {
  return __lockstepHipPush(grid, block, sharedBytes, stream ? stream : (__lockstep::Stream)2);
}
#else
__LOCKSTEP_API __lockstep::Status __hipPushCallConfiguration(dim3 grid, dim3 block,
                                                             size_t sharedBytes = 0,
                                                             __lockstep::Stream stream = 0);
}
#endif
