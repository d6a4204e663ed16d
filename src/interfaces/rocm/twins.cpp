// The functions that ROCm has with the same parameters.
#include <dlfcn.h>
#include <atomic>

#include "interfaces/rocm/rocm.h"
#include "support/messages.h"

namespace lockstep::rocm {
namespace {

std::atomic<void*> runtime = nullptr;

template <class Function>
struct Twin;

template <class... Parameters>
struct Twin<CUresult(Parameters...)> {
  template <auto kName, bool kWaits>
  static CUresult call(Parameters... arguments) {
    return guarded([&] {
      rocm::call<kName>(arguments...);
      if (kWaits) requireNoFailedAssertion();
    });
  }
};

}  // namespace

void refuse(const char* feature) {
  note("error: {} is not supported on AMD's GPUs; set LOCKSTEP_DEVICE=virtual", feature);
  throw ApiError{CUDA_ERROR_NOT_SUPPORTED};
}

void* find(const char* name) {
  void* function = ::dlsym(runtime, name);
  if (function == nullptr) refuse(name);
  return function;
}

extern "C" __LOCKSTEP_API void cuLockstepUseRocm(void* library) { runtime = library; }

// A C function's parameters cannot be deduced, so each symbol is an indirect one.
#define DEFINE(name, twin, waits)                                   \
  extern "C" decltype(&name) resolve_##name() {                     \
    return Twin<decltype(name)>::call<[] { return #twin; }, waits>; \
  }                                                                 \
  extern "C" __attribute__((visibility("default"), ifunc("resolve_" #name))) decltype(name) name;
#define SAME(name, twin) DEFINE(name, twin, false)
#define WAITS(name, twin) DEFINE(name, twin, true)
// clang-format off
SAME(cuInit, hipInit) SAME(cuCtxGetCurrent, hipCtxGetCurrent)
SAME(cuCtxSetCurrent, hipCtxSetCurrent) SAME(cuCtxPushCurrent, hipCtxPushCurrent)
SAME(cuCtxPopCurrent, hipCtxPopCurrent) SAME(cuCtxGetDevice, hipGetDevice)
SAME(cuCtxGetFlags, hipGetDeviceFlags) SAME(cuCtxGetLimit, hipDeviceGetLimit)
SAME(cuCtxSetLimit, hipDeviceSetLimit) SAME(cuCtxSetCacheConfig, hipDeviceSetCacheConfig)
SAME(cuCtxGetStreamPriorityRange, hipDeviceGetStreamPriorityRange) SAME(cuDeviceGet, hipDeviceGet)
SAME(cuDeviceGetCount, hipGetDeviceCount) SAME(cuDeviceGetUuid, hipDeviceGetUuid)
SAME(cuDeviceTotalMem, hipDeviceTotalMem) SAME(cuDeviceGetPCIBusId, hipDeviceGetPCIBusId)
SAME(cuDeviceGetByPCIBusId, hipDeviceGetByPCIBusId)
SAME(cuDeviceComputeCapability, hipDeviceComputeCapability)
SAME(cuDeviceCanAccessPeer, hipDeviceCanAccessPeer)
SAME(cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain)
SAME(cuDevicePrimaryCtxRelease, hipDevicePrimaryCtxRelease)
SAME(cuDevicePrimaryCtxSetFlags, hipDevicePrimaryCtxSetFlags)
SAME(cuDeviceGetDefaultMemPool, hipDeviceGetDefaultMemPool)
SAME(cuDeviceGetMemPool, hipDeviceGetMemPool) SAME(cuDeviceSetMemPool, hipDeviceSetMemPool)
SAME(cuEventCreate, hipEventCreateWithFlags) SAME(cuEventDestroy, hipEventDestroy)
SAME(cuEventElapsedTime, hipEventElapsedTime) SAME(cuEventRecord, hipEventRecord)
SAME(cuEventQuery, hipEventQuery) SAME(cuGraphCreate, hipGraphCreate)
SAME(cuGraphDestroy, hipGraphDestroy)
SAME(cuGraphInstantiateWithFlags, hipGraphInstantiateWithFlags) SAME(cuGraphLaunch, hipGraphLaunch)
SAME(cuGraphExecDestroy, hipGraphExecDestroy)
SAME(cuLaunchCooperativeKernel, hipModuleLaunchCooperativeKernel)
SAME(cuLaunchHostFunc, hipLaunchHostFunc) SAME(cuMemAlloc, hipMalloc)
SAME(cuMemAllocAsync, hipMallocAsync) SAME(cuMemAllocFromPoolAsync, hipMallocFromPoolAsync)
SAME(cuMemAllocManaged, hipMallocManaged) SAME(cuMemAllocPitch, hipMemAllocPitch)
SAME(cuMemFree, hipFree) SAME(cuMemFreeAsync, hipFreeAsync) SAME(cuMemFreeHost, hipHostFree)
SAME(cuMemGetAddressRange, hipMemGetAddressRange) SAME(cuMemGetInfo, hipMemGetInfo)
SAME(cuMemHostAlloc, hipHostMalloc) SAME(cuMemHostGetDevicePointer, hipHostGetDevicePointer)
SAME(cuMemHostGetFlags, hipHostGetFlags) SAME(cuMemHostRegister, hipHostRegister)
SAME(cuMemHostUnregister, hipHostUnregister) SAME(cuMemPoolCreate, hipMemPoolCreate)
SAME(cuMemPoolDestroy, hipMemPoolDestroy) SAME(cuMemPoolGetAttribute, hipMemPoolGetAttribute)
SAME(cuMemPoolSetAttribute, hipMemPoolSetAttribute) SAME(cuMemPoolTrimTo, hipMemPoolTrimTo)
SAME(cuMemcpyDtoD, hipMemcpyDtoD) SAME(cuMemcpyDtoDAsync, hipMemcpyDtoDAsync)
SAME(cuMemcpyDtoHAsync, hipMemcpyDtoHAsync) SAME(cuMemcpyHtoD, hipMemcpyHtoD)
SAME(cuMemcpyHtoDAsync, hipMemcpyHtoDAsync) SAME(cuMemsetD8, hipMemsetD8)
SAME(cuMemsetD8Async, hipMemsetD8Async) SAME(cuMemsetD16, hipMemsetD16)
SAME(cuMemsetD16Async, hipMemsetD16Async) SAME(cuMemsetD32, hipMemsetD32)
SAME(cuMemsetD32Async, hipMemsetD32Async) SAME(cuModuleGetGlobal, hipModuleGetGlobal)
SAME(cuModuleGetFunction, hipModuleGetFunction)
SAME(cuOccupancyMaxActiveBlocksPerMultiprocessor, hipModuleOccupancyMaxActiveBlocksPerMultiprocessor)
SAME(cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
     hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags)
SAME(cuPointerGetAttribute, hipPointerGetAttribute) SAME(cuStreamAddCallback, hipStreamAddCallback)
SAME(cuStreamBeginCapture, hipStreamBeginCapture) SAME(cuStreamEndCapture, hipStreamEndCapture)
SAME(cuStreamIsCapturing, hipStreamIsCapturing) SAME(cuStreamCreate, hipStreamCreateWithFlags)
SAME(cuStreamCreateWithPriority, hipStreamCreateWithPriority)
SAME(cuStreamDestroy, hipStreamDestroy) SAME(cuStreamGetFlags, hipStreamGetFlags)
SAME(cuStreamGetPriority, hipStreamGetPriority) SAME(cuStreamQuery, hipStreamQuery)
SAME(cuStreamWaitEvent, hipStreamWaitEvent)
SAME(cuThreadExchangeStreamCaptureMode, hipThreadExchangeStreamCaptureMode)
WAITS(cuCtxSynchronize, hipDeviceSynchronize) WAITS(cuEventSynchronize, hipEventSynchronize)
WAITS(cuStreamSynchronize, hipStreamSynchronize) WAITS(cuMemcpyDtoH, hipMemcpyDtoH)
// clang-format on

}  // namespace lockstep::rocm
