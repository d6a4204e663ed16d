// The runtime API inside kernels. lockstep includes this where a source turns out to need it: with
// it, a name such as cudaFree stands for two functions.
#ifndef __CUDA_DEVICE_RUNTIME_API_H__
#define __CUDA_DEVICE_RUNTIME_API_H__

#include "cuda_runtime_api.h"

#if defined(__LOCKSTEP_SINGLE_SOURCE__) && !defined(__LOCKSTEP_AMDGCN__)
#include "lockstep/device/launch_abi.h"

#define cudaStreamTailLaunch ((cudaStream_t)__lockstep::kTailLaunchStream)
#define cudaStreamFireAndForget ((cudaStream_t)4)

extern "C" __device__ cudaError_t __lockstep_submit(const __lockstep::Submission* submission);

#define __API __device__ inline

namespace __lockstep {

__API cudaError_t submit(const Submission& submission) { return __lockstep_submit(&submission); }

template <class _T>
__API u64 bitsOf(_T* pointer) {
  return reinterpret_cast<u64>(pointer);
}

// All work runs in the order in which it was asked for, so streams and events need no state.
template <class _Handle>
__API cudaError_t makeHandle(_Handle* handle) {
  *handle = reinterpret_cast<_Handle>(16);
  return cudaSuccess;
}

}  // namespace __lockstep

// The compiler turns <<<...>>> into calls of these two.

extern "C" __API __attribute__((used)) void* cudaGetParameterBuffer(size_t /*alignment*/,
                                                                    size_t bytes) {
  void* buffer = malloc(bytes + 1);
  // The launch would be dropped without a word.
  if (!buffer) __trap();
  return buffer;
}

extern "C" __API __attribute__((used)) cudaError_t cudaLaunchDevice(void* kernel, void* parameters,
                                                                    dim3 grid, dim3 block,
                                                                    unsigned sharedBytes = 0,
                                                                    cudaStream_t stream = 0) {
  using namespace __lockstep;
  const cudaError_t error = submit({Submission::kLaunch,
                                    sharedBytes,
                                    {grid.x, grid.y, grid.z},
                                    {block.x, block.y, block.z},
                                    bitsOf(stream),
                                    bitsOf(kernel),
                                    bitsOf(parameters)});
  free(parameters);
  return error;
}

__API cudaError_t cudaGetLastError() {
  return __lockstep::submit({__lockstep::Submission::kTakeError});
}
__API cudaError_t cudaPeekAtLastError() {
  return __lockstep::submit({__lockstep::Submission::kPeekError});
}

__API const char* cudaGetErrorName(cudaError_t error) {
  return error == cudaSuccess                      ? "cudaSuccess"
         : error == cudaErrorInvalidValue          ? "cudaErrorInvalidValue"
         : error == cudaErrorMemoryAllocation      ? "cudaErrorMemoryAllocation"
         : error == cudaErrorInvalidConfiguration  ? "cudaErrorInvalidConfiguration"
         : error == cudaErrorInvalidDeviceFunction ? "cudaErrorInvalidDeviceFunction"
         : error == cudaErrorLaunchOutOfResources  ? "cudaErrorLaunchOutOfResources"
                                                   : "unrecognized error code";
}
__API const char* cudaGetErrorString(cudaError_t error) {
  return error == cudaSuccess ? "no error" : cudaGetErrorName(error);
}

__API cudaError_t cudaGetDevice(int* device) {
  *device = __lockstep::submit({__lockstep::Submission::kGetDevice});
  return cudaSuccess;
}

__API cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags) {
  return flags == cudaStreamNonBlocking ? __lockstep::makeHandle(stream) : cudaErrorInvalidValue;
}
__API cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags) {
  return flags == cudaEventDisableTiming ? __lockstep::makeHandle(event) : cudaErrorInvalidValue;
}
__API cudaError_t cudaStreamDestroy(cudaStream_t) { return cudaSuccess; }
__API cudaError_t cudaEventDestroy(cudaEvent_t) { return cudaSuccess; }
__API cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t = 0) { return cudaSuccess; }
__API cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned = 0) {
  return cudaSuccess;
}

template <class _T>
__API cudaError_t cudaMalloc(_T** pointer, size_t bytes) {
  *pointer = static_cast<_T*>(malloc(bytes));
  return *pointer || bytes == 0 ? cudaSuccess : cudaErrorMemoryAllocation;
}
__API cudaError_t cudaFree(void* pointer) {
  free(pointer);
  return cudaSuccess;
}

__API cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind,
                                  cudaStream_t stream = 0) {
  using namespace __lockstep;
  return submit({Submission::kCopy, 0, {}, {}, bitsOf(stream), bitsOf(to), bitsOf(from), bytes});
}
__API cudaError_t cudaMemsetAsync(void* to, int value, size_t bytes, cudaStream_t stream = 0) {
  using namespace __lockstep;
  return submit({Submission::kFill, 0, {}, {}, bitsOf(stream), bitsOf(to), u8(value), bytes});
}

#undef __API
#endif

#endif
