// Devices, errors and memory.
#include <fmt/core.h>

#include <atomic>

#include "interfaces/rocm/rocm.h"

namespace lockstep::rocm {
namespace {

std::atomic<unsigned*> knownFlag = nullptr;

void* pointer(CUdeviceptr address) { return reinterpret_cast<void*>(address); }

CUresult describe(const char* function, CUresult error, const char** text) {
  return guarded(
      [&] { deref(text) = reinterpret_cast<const char* (*)(CUresult)>(find(function))(error); });
}

}  // namespace

unsigned* assertionFlag() {
  if (unsigned* flag = knownFlag) return flag;
  unsigned* made = nullptr;
  ROCM(hipHostMalloc, &made, sizeof *made, unsigned{hipHostMallocPortable | hipHostMallocCoherent});
  *made = 0;
  unsigned* earlier = nullptr;
  return knownFlag.compare_exchange_strong(earlier, made) ? made : earlier;
}

void requireNoFailedAssertion() {
  unsigned* flag = knownFlag;
  require(flag == nullptr || std::atomic_ref(*flag) == 0, CUDA_ERROR_ASSERT);
}

extern "C" {

CUresult cuDriverGetVersion(int* version) {
  return guarded([&] { deref(version) = CUDA_VERSION; });
}

CUresult cuGetErrorName(CUresult error, const char** name) {
  return describe("hipGetErrorName", error, name);
}
CUresult cuGetErrorString(CUresult error, const char** text) {
  return describe("hipGetErrorString", error, text);
}

CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  return guarded([&] {
    require(name != nullptr && size > 0);
    hipDeviceProp_t properties{};
    ROCM(hipGetDeviceProperties, &properties, device);
    const std::string_view chip = properties.gcnArchName;
    *fmt::format_to_n(name, size - 1, "{} ({})", properties.name, chip.substr(0, chip.find(':')))
         .out = '\0';
  });
}

// One that ROCm lacks, or does not answer, is a feature that the card lacks.
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
  constexpr std::pair<CUdevice_attribute, hipDeviceAttribute_t> kTwins[] = {
#define __LOCKSTEP_ATTRIBUTE(name, number, twin) \
  {CU_DEVICE_ATTRIBUTE_##twin, hipDeviceAttribute##name},
#include "lockstep/hip/attributes.inc"
#undef __LOCKSTEP_ATTRIBUTE
  };
  return guarded([&] {
    ROCM(hipDeviceGet, &deref(value), device);
    *value = 0;
    for (const auto& [own, twin] : kTwins) {
      if (own == attribute &&
          guarded([&] { ROCM(hipDeviceGetAttribute, value, twin, device); }) == CUDA_SUCCESS)
        return;
    }
  });
}

// ROCm's contexts are never inactive.
CUresult cuDevicePrimaryCtxGetState(CUdevice /*device*/, unsigned* flags, int* isActive) {
  return guarded([&] {
    deref(flags) = 0;
    deref(isActive) = 1;
  });
}

CUresult cuDevicePrimaryCtxReset(CUdevice /*device*/) {
  knownFlag = nullptr;
  return guarded([] { ROCM(hipDeviceReset); });
}

// The runtime asks this to learn whether a kernel's fault still stands.
CUresult cuCtxGetCacheConfig(CUfunc_cache* preference) {
  return guarded([&] {
    requireNoFailedAssertion();
    deref(preference) = CU_FUNC_CACHE_PREFER_NONE;
  });
}

CUresult cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes) {
  return guarded([&] {
    ROCM(hipMemcpy, to, from, bytes, hipMemcpyDefault);
    requireNoFailedAssertion();
  });
}

CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream) {
  return guarded([&] { ROCM(hipMemcpyAsync, to, from, bytes, hipMemcpyDefault, stream); });
}

CUresult cuMemcpy3DAsync(const CUDA_MEMCPY3D* request, CUstream stream) {
  return guarded([&] {
    const CUDA_MEMCPY3D& copy = deref(request);
    if (copy.srcMemoryType == CU_MEMORYTYPE_ARRAY || copy.dstMemoryType == CU_MEMORYTYPE_ARRAY)
      refuse("a copy of an array");
    const auto* from = static_cast<const char*>(
        copy.srcMemoryType == CU_MEMORYTYPE_HOST ? copy.srcHost : pointer(copy.srcDevice));
    auto* to = static_cast<char*>(
        copy.dstMemoryType == CU_MEMORYTYPE_HOST ? copy.dstHost : pointer(copy.dstDevice));
    for (size_t slice = 0; slice < copy.Depth; ++slice) {
      ROCM(hipMemcpy2DAsync,
           to + ((copy.dstZ + slice) * copy.dstHeight + copy.dstY) * copy.dstPitch +
               copy.dstXInBytes,
           copy.dstPitch,
           from + ((copy.srcZ + slice) * copy.srcHeight + copy.srcY) * copy.srcPitch +
               copy.srcXInBytes,
           copy.srcPitch, copy.WidthInBytes, copy.Height, hipMemcpyDefault, stream);
    }
  });
}

CUresult cuMemcpy3D(const CUDA_MEMCPY3D* copy) {
  const CUresult result = cuMemcpy3DAsync(copy, nullptr);
  return result != CUDA_SUCCESS ? result : cuStreamSynchronize(nullptr);
}

CUresult cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                      size_t height) {
  return guarded([&] { ROCM(hipMemset2D, to, pitch, int{value}, width, height); });
}

CUresult cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                           size_t height, CUstream stream) {
  return guarded([&] { ROCM(hipMemset2DAsync, to, pitch, int{value}, width, height, stream); });
}

CUresult cuMemPrefetchAsync(CUdeviceptr start, size_t bytes, CUmemLocation location,
                            unsigned /*flags*/, CUstream stream) {
  const int device = location.type == CU_MEM_LOCATION_TYPE_DEVICE ? location.id : hipCpuDeviceId;
  return guarded([&] { ROCM(hipMemPrefetchAsync, start, bytes, device, stream); });
}

}  // extern "C"
}  // namespace lockstep::rocm
