// HIP's own calls on devices, contexts and errors.
#include <hip/hip_runtime_api.h>

#include <map>

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {
namespace {

/// Most are CUDA's with another prefix.
std::map<int, std::string> hipErrorNames() {
  std::map<int, std::string> names;
#define NAME(error) names.try_emplace(error, #error);
  NAME(hipErrorOutOfMemory)
  NAME(hipErrorNotInitialized)
  NAME(hipErrorDeinitialized)
  NAME(hipErrorInvalidImage)
  NAME(hipErrorInvalidContext)
  NAME(hipErrorNoBinaryForGpu)
  NAME(hipErrorInvalidKernelFile)
  NAME(hipErrorInvalidHandle)
  NAME(hipErrorNotFound)
  NAME(hipErrorLaunchTimeOut)
#undef NAME
#define __LOCKSTEP_ERROR(name, value) \
  names.try_emplace(value, std::string(#name).replace(0, 4, "hip"));
#include "lockstep/runtime_errors.inc"
#undef __LOCKSTEP_ERROR
  return names;
}

}  // namespace

extern "C" {

hipError_t hipInit(unsigned flags) { return forward(&Driver::cuInit, flags); }

hipError_t hipDeviceGet(hipDevice_t* device, int ordinal) {
  return forward(&Driver::cuDeviceGet, device, ordinal);
}

hipError_t hipDeviceGetName(char* name, int size, hipDevice_t device) {
  return forward(&Driver::cuDeviceGetName, name, size, device);
}

hipError_t hipDeviceTotalMem(size_t* bytes, hipDevice_t device) {
  return forward(&Driver::cuDeviceTotalMem, bytes, device);
}

hipError_t hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device) {
  return forward(&Driver::cuDeviceComputeCapability, major, minor, device);
}

hipError_t hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device) {
  return forward(&Driver::cuDeviceGetUuid, uuid, device);
}

hipError_t hipCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device) {
  return forward(&Driver::cuCtxCreate_v2, context, flags, device);
}

hipError_t hipCtxDestroy(hipCtx_t context) { return forward(&Driver::cuCtxDestroy, context); }

hipError_t hipCtxPushCurrent(hipCtx_t context) {
  return forward(&Driver::cuCtxPushCurrent, context);
}

hipError_t hipCtxPopCurrent(hipCtx_t* context) {
  return forward(&Driver::cuCtxPopCurrent, context);
}

hipError_t hipCtxSetCurrent(hipCtx_t context) { return forward(&Driver::cuCtxSetCurrent, context); }

hipError_t hipCtxGetCurrent(hipCtx_t* context) {
  return forward(&Driver::cuCtxGetCurrent, context);
}

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device) {
  return forward(&Driver::cuDevicePrimaryCtxRetain, context, device);
}

hipError_t hipDevicePrimaryCtxRelease(hipDevice_t device) {
  return forward(&Driver::cuDevicePrimaryCtxRelease, device);
}

hipError_t hipDevicePrimaryCtxReset(hipDevice_t device) {
  return forward(&Driver::cuDevicePrimaryCtxReset, device);
}

hipError_t hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned* flags, int* active) {
  return forward(&Driver::cuDevicePrimaryCtxGetState, device, flags, active);
}

hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags) {
  return forward(&Driver::cuDevicePrimaryCtxSetFlags, device, flags);
}

const char* hipGetErrorName(hipError_t error) {
  static const auto& names = *new std::map<int, std::string>(hipErrorNames());
  const auto found = names.find(error);
  return found != names.end() ? found->second.c_str() : "hipErrorUnknown";
}

}  // extern "C"
}  // namespace lockstep::runtime
