// HIP's host API, over the same runtime library as CUDA's.
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include "hip_cuda_names.h"
#include "hip_version.h"

// CUDA has no such attribute, so it borrows one that always has the right value.
#ifdef __LOCKSTEP_AMD__
#define __HIP_NO_IMAGE_SUPPORT 1
#define hipDeviceAttributeImageSupport cudaDevAttrTccDriver
#else
#define hipDeviceAttributeImageSupport cudaDevAttrUnifiedAddressing
#endif

#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void*)0x01)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void*)0x02)
#define HIP_LAUNCH_PARAM_END ((void*)0x03)

typedef int hipDevice_t;
typedef void* hipDeviceptr_t;
typedef struct CUmod_st* hipModule_t;
typedef struct CUfunc_st* hipFunction_t;

#define __CALL __LOCKSTEP_API hipError_t

#ifdef __cplusplus
extern "C" {
#endif

__CALL hipInit(unsigned flags);
__CALL hipDeviceGet(hipDevice_t* device, int ordinal);
__CALL hipDeviceGetName(char* name, int size, hipDevice_t device);
__CALL hipDeviceTotalMem(size_t* bytes, hipDevice_t device);
__CALL hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
__CALL hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device);
__CALL hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device);
__CALL hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t address);
__CALL hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
__CALL hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                         hipStream_t stream __LOCKSTEP_DEFAULT(0));
__CALL hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count,
                         hipStream_t stream __LOCKSTEP_DEFAULT(0));
__CALL hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                          int threads, size_t sharedBytes);
__CALL hipModuleOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize,
                                               hipFunction_t function, size_t sharedBytes,
                                               int blockSizeLimit);
__CALL hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                           hipStream_t stream);
__CALL hipModuleLoad(hipModule_t* module, const char* path);
__CALL hipModuleLoadData(hipModule_t* module, const void* image);
__CALL hipModuleUnload(hipModule_t module);
__CALL hipModuleGetFunction(hipFunction_t* function, hipModule_t module, const char* name);
__CALL hipModuleGetGlobal(hipDeviceptr_t* address, size_t* bytes, hipModule_t module,
                          const char* name);
__CALL hipModuleLaunchKernel(hipFunction_t function, unsigned gridX, unsigned gridY, unsigned gridZ,
                             unsigned blockX, unsigned blockY, unsigned blockZ,
                             unsigned sharedBytes, hipStream_t stream, void** arguments,
                             void** extra);
__CALL hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                       size_t sharedBytes __LOCKSTEP_DEFAULT(0),
                       hipStream_t stream __LOCKSTEP_DEFAULT(0));

#ifndef CUDA_API_PER_THREAD_DEFAULT_STREAM
// The compiler turns <<<...>>> into a call of this.
__CALL __hipPushCallConfiguration(dim3 grid, dim3 block, size_t sharedBytes __LOCKSTEP_DEFAULT(0),
                                  hipStream_t stream __LOCKSTEP_DEFAULT(0));
#endif

#ifdef __cplusplus
}
#endif

#undef __CALL

#define hipMemcpyHtoD(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyHostToDevice)
#define hipMemcpyDtoH(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToHost)
#define hipMemcpyDtoD(to, from, bytes) cudaMemcpy(to, from, bytes, cudaMemcpyDeviceToDevice)
#define hipMemcpyHtoDAsync(to, from, bytes, stream) \
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyHostToDevice, stream)
#define hipMemcpyDtoHAsync(to, from, bytes, stream) \
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToHost, stream)
#define hipMemcpyDtoDAsync(to, from, bytes, stream) \
  cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream)
#define hipMemsetD8 cudaMemset
#define hipMemsetD8Async cudaMemsetAsync

// The device runs both wave sizes; a program that was compiled for 64 lanes must be told 64.
#if defined(__LOCKSTEP_WAVE_SIZE__) && __LOCKSTEP_WAVE_SIZE__ == 64
#undef hipGetDeviceProperties
#undef hipDeviceGetAttribute

static __inline__ hipError_t hipGetDeviceProperties(hipDeviceProp_t* properties, int device) {
  const hipError_t error = cudaGetDeviceProperties(properties, device);
  if (error == hipSuccess) properties->warpSize = 64;
  return error;
}

static __inline__ hipError_t hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute,
                                                   int device) {
  const hipError_t error = cudaDeviceGetAttribute(value, attribute, device);
  if (error == hipSuccess && attribute == hipDeviceAttributeWarpSize) *value = 64;
  return error;
}
#endif

// In C++, cudaMallocHost takes a typed pointer and optional flags, as hipHostMalloc does.
#ifdef __cplusplus
#define hipHostMalloc cudaMallocHost
#else
#define hipHostMalloc cudaHostAlloc
#endif

#endif
