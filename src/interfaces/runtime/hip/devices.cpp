// HIP's own calls on devices, contexts and errors.
#include <dlfcn.h>
#include <fmt/core.h>
#include <hip/hip_runtime_api.h>

#include <map>

#include "interfaces/runtime/device_properties.h"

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

std::string architectureOf(const hipDeviceProp_t& properties) {
  return driverLibrary().isVirtual || driverLibrary().isRocm
             ? targetInName(properties.name)
             : fmt::format("sm_{}{}", properties.major, properties.minor);
}

}  // namespace

extern "C" {

hipError_t hipRuntimeGetVersion(int* version) {
  return guarded([&] { deref(version) = HIP_VERSION; });
}

hipError_t hipDriverGetVersion(int* version) { return hipRuntimeGetVersion(version); }

hipError_t hipGetProcAddress(const char* name, void** function, int /*version*/, uint64_t flags,
                             hipDriverProcAddressQueryResult* status) {
  return guarded([&] {
    constexpr uint64_t kPerThreadDefaultStream = 2;
    Dl_info own{};
    ::dladdr(reinterpret_cast<void*>(&hipGetProcAddress), &own);
    void* library = ::dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    deref(function) = nullptr;
    for (const char* suffix : {flags == kPerThreadDefaultStream ? "_spt" : "", "", "R0600"}) {
      if (*function == nullptr)
        *function = ::dlsym(library, (&deref(name) + std::string(suffix)).c_str());
    }
    if (status != nullptr)
      *status = *function != nullptr ? HIP_GET_PROC_ADDRESS_SUCCESS
                                     : HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND;
    require(*function != nullptr);
  });
}

hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  return guarded([&] {
    describeDevice(deref(properties), device);
    const std::string architecture = architectureOf(*properties);
    architecture.copy(properties->gcnArchName, sizeof properties->gcnArchName - 1);
    properties->maxSharedMemoryPerMultiProcessor = properties->sharedMemPerMultiprocessor;
    properties->clockInstructionRate = properties->clockRate;
    const bool hasSurfaces = architecture.starts_with("sm_");
    properties->arch = {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, hasSurfaces, 1, 0};
  });
}

hipError_t hipChooseDevice(int* device, const hipDeviceProp_t* wanted) {
  return guarded([&] {
    cudaDeviceProp own{};
    own.major = deref(wanted).major;
    own.minor = wanted->minor;
    own.totalGlobalMem = wanted->totalGlobalMem;
    return cudaChooseDevice(device, &own);
  });
}

hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device) {
  return guarded([&] {
    switch (attribute) {
#define __LOCKSTEP_ATTRIBUTE(name, number, twin) \
  case hipDeviceAttribute##name:                 \
    return check(driver().cuDeviceGetAttribute(value, CU_DEVICE_ATTRIBUTE_##twin, device));
#include "lockstep/hip/attributes.inc"
#undef __LOCKSTEP_ATTRIBUTE
      case hipDeviceAttributeImageSupport:
      case hipDeviceAttributeIsLargeBar:
      case hipDeviceAttributeAsicRevision:
      case hipDeviceAttributeFineGrainSupport:
        hipDeviceProp_t properties;
        check(static_cast<CUresult>(hipGetDeviceProperties(&properties, device)));
        deref(value) =
            attribute == hipDeviceAttributeImageSupport ? properties.arch.hasSurfaceFuncs : 0;
        return;
    }
    require(false);
  });
}

int hipGetStreamDeviceId(hipStream_t stream) {
  int device = 0;
  return cudaStreamGetDevice(stream, &device) == cudaSuccess ? device : -1;
}

hipError_t hipDrvGetErrorName(hipError_t error, const char** name) {
  return guarded([&] { deref(name) = hipGetErrorName(error); });
}

hipError_t hipDrvGetErrorString(hipError_t error, const char** text) {
  return guarded([&] { deref(text) = cudaGetErrorString(error); });
}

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
