// HIP's host API, over the same runtime library as CUDA's.
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include "hip_host_types.h"
#include "hip_version.h"

// CUDA has no such attribute, so it borrows one that always has the right value.
#ifdef __LOCKSTEP_AMD__
#define __HIP_NO_IMAGE_SUPPORT 1
#define hipDeviceAttributeImageSupport cudaDevAttrTccDriver
#else
#define hipDeviceAttributeImageSupport cudaDevAttrUnifiedAddressing
#endif

#define __CALL __LOCKSTEP_API hipError_t

#ifdef __cplusplus
extern "C" {
#endif

// Devices and errors
__CALL hipInit(unsigned flags);
__CALL hipDeviceGet(hipDevice_t* device, int ordinal);
__CALL hipDeviceGetName(char* name, int size, hipDevice_t device);
__CALL hipDeviceTotalMem(size_t* bytes, hipDevice_t device);
__CALL hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device);
__CALL hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device);
__LOCKSTEP_API const char* hipGetErrorName(hipError_t error);

// Contexts
__CALL hipCtxCreate(hipCtx_t* context, unsigned flags, hipDevice_t device);
__CALL hipCtxDestroy(hipCtx_t context);
__CALL hipCtxPushCurrent(hipCtx_t context);
__CALL hipCtxPopCurrent(hipCtx_t* context);
__CALL hipCtxSetCurrent(hipCtx_t context);
__CALL hipCtxGetCurrent(hipCtx_t* context);
__CALL hipDevicePrimaryCtxRetain(hipCtx_t* context, hipDevice_t device);
__CALL hipDevicePrimaryCtxRelease(hipDevice_t device);
__CALL hipDevicePrimaryCtxReset(hipDevice_t device);
__CALL hipDevicePrimaryCtxGetState(hipDevice_t device, unsigned* flags, int* active);
__CALL hipDevicePrimaryCtxSetFlags(hipDevice_t device, unsigned flags);

// Memory
__CALL hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
__CALL hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t address);
__CALL hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
__CALL hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count,
                         hipStream_t stream __LOCKSTEP_DEFAULT(0));
__CALL hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count,
                         hipStream_t stream __LOCKSTEP_DEFAULT(0));
__CALL hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                           hipStream_t stream);
__CALL hipMemAllocPitch(hipDeviceptr_t* address, size_t* pitch, size_t width, size_t height,
                        unsigned elementBytes);
__CALL hipPointerGetAttribute(void* value, hipPointer_attribute attribute, hipDeviceptr_t address);
__CALL hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned flags);
__CALL hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned flags);
__CALL hipMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                           hipStream_t stream __LOCKSTEP_DEFAULT(0));
__CALL hipMemAdvise(const void* pointer, size_t bytes, int advice, int device);
__CALL hipExtMallocWithFlags(void** pointer, size_t bytes, unsigned flags);
__CALL hipMemPtrGetInfo(void* pointer, size_t* bytes);
__CALL hipPointerGetAttributes(hipPointerAttribute_t* attributes, const void* pointer);
__CALL hipStreamWaitValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned flags,
                            uint32_t mask __LOCKSTEP_DEFAULT(UINT32_MAX));
__CALL hipStreamWaitValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned flags,
                            uint64_t mask __LOCKSTEP_DEFAULT(UINT64_MAX));

// Virtual memory management
__CALL hipMemGetAllocationGranularity(size_t* bytes, const hipMemAllocationProp* properties,
                                      hipMemAllocationGranularity_flags kind);
__CALL hipMemAddressReserve(void** pointer, size_t bytes, size_t alignment, void* hint,
                            unsigned long long flags);
__CALL hipMemAddressFree(void* pointer, size_t bytes);
__CALL hipMemCreate(hipMemGenericAllocationHandle_t* memory, size_t bytes,
                    const hipMemAllocationProp* properties, unsigned long long flags);
__CALL hipMemRelease(hipMemGenericAllocationHandle_t memory);
__CALL hipMemRetainAllocationHandle(hipMemGenericAllocationHandle_t* memory, void* pointer);
__CALL hipMemGetAllocationPropertiesFromHandle(hipMemAllocationProp* properties,
                                               hipMemGenericAllocationHandle_t memory);
__CALL hipMemMap(void* pointer, size_t bytes, size_t offset, hipMemGenericAllocationHandle_t memory,
                 unsigned long long flags);
__CALL hipMemUnmap(void* pointer, size_t bytes);
__CALL hipMemSetAccess(void* pointer, size_t bytes, const hipMemAccessDesc* access, size_t count);
__CALL hipMemGetAccess(unsigned long long* flags, const hipMemLocation* location, void* pointer);

// Modules and launches
__CALL hipFuncGetAttribute(int* value, hipFunction_attribute attribute, hipFunction_t function);
__CALL hipModuleLoadDataEx(hipModule_t* module, const void* image, unsigned count,
                           hipJitOption* options, void** values);
__CALL hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, hipFunction_t function,
                                                          int threads, size_t sharedBytes);
__CALL hipModuleOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize,
                                               hipFunction_t function, size_t sharedBytes,
                                               int blockSizeLimit);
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
__CALL hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                        unsigned gridZ, unsigned blockX, unsigned blockY,
                                        unsigned blockZ, unsigned sharedBytes, hipStream_t stream,
                                        void** arguments);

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
#define hipCUDAErrorTohipError(error) (error)
#define hipMemsetD8 cudaMemset
#define hipMemsetD8Async cudaMemsetAsync
#define hipCtxSynchronize cudaDeviceSynchronize
#define hipCtxGetDevice cudaGetDevice
#define hipCtxGetFlags cudaGetDeviceFlags
#define hipCtxGetCacheConfig cudaDeviceGetCacheConfig
#define hipCtxSetCacheConfig cudaDeviceSetCacheConfig
#define hipCtxGetSharedMemConfig cudaDeviceGetSharedMemConfig
#define hipCtxSetSharedMemConfig cudaDeviceSetSharedMemConfig

// Unlike CUDA, HIP gives a null pointer for no bytes.
static __inline__ hipError_t hipMallocManaged(
    void** pointer, size_t bytes, unsigned flags __LOCKSTEP_DEFAULT(hipMemAttachGlobal)) {
  return bytes == 0 ? cudaMalloc(pointer, 0) : cudaMallocManaged(pointer, bytes, flags);
}

#ifdef __cplusplus
extern "C++" template <class T>
inline hipError_t hipMallocManaged(T** pointer, size_t bytes, unsigned flags = hipMemAttachGlobal) {
  return hipMallocManaged((void**)pointer, bytes, flags);
}
#endif

// In C++, cudaMallocHost takes a typed pointer and optional flags, as hipHostMalloc does.
#ifdef __cplusplus
#define hipHostMalloc cudaMallocHost
#else
#define hipHostMalloc cudaHostAlloc
#endif

#endif
