// HIP's host API. What it shares with CUDA's is declared in headers that the build makes.
#ifndef HIP_INCLUDE_HIP_HIP_RUNTIME_API_H
#define HIP_INCLUDE_HIP_HIP_RUNTIME_API_H

#include "../lockstep/hip/types.h"
#include "hip_version.h"

#ifdef __cplusplus
#include "../lockstep/hip/launch.h"
#endif
#ifdef HIP_API_PER_THREAD_DEFAULT_STREAM
#include <lockstep/hip/per_thread.h>
#endif

#ifdef __LOCKSTEP_AMD__
#define __HIP_NO_IMAGE_SUPPORT 1
#endif

#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#define hipChooseDevice hipChooseDeviceR0600

#define __STREAM hipStream_t stream __LOCKSTEP_DEFAULT(0)
#define __CALL __LOCKSTEP_API hipError_t

#ifdef __cplusplus
extern "C" {
#endif

// Devices and errors
__CALL hipInit(unsigned flags);
__CALL hipDriverGetVersion(int* version);
__CALL hipRuntimeGetVersion(int* version);
__CALL hipGetProcAddress(const char* name, void** function, int version, uint64_t flags,
                         hipDriverProcAddressQueryResult* status);
__CALL hipGetDeviceProperties(hipDeviceProp_t* properties, int device);
__CALL hipDeviceGetAttribute(int* value, hipDeviceAttribute_t attribute, int device);
__CALL hipChooseDevice(int* device, const hipDeviceProp_t* wanted);
__CALL hipEventCreateWithFlags(hipEvent_t* event, unsigned flags);
__CALL hipDrvGetErrorName(hipError_t error, const char** name);
__CALL hipDrvGetErrorString(hipError_t error, const char** text);
__CALL hipDeviceGet(hipDevice_t* device, int ordinal);
__CALL hipDeviceGetName(char* name, int size, hipDevice_t device);
__CALL hipDeviceTotalMem(size_t* bytes, hipDevice_t device);
__CALL hipDeviceComputeCapability(int* major, int* minor, hipDevice_t device);
__CALL hipDeviceGetUuid(hipUUID* uuid, hipDevice_t device);
__LOCKSTEP_API int hipGetStreamDeviceId(hipStream_t stream);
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
__CALL hipMallocManaged(void** pointer, size_t bytes,
                        unsigned flags __LOCKSTEP_DEFAULT(hipMemAttachGlobal));
__CALL hipHostMalloc(void** pointer, size_t bytes, unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL hipHostAlloc(void** pointer, size_t bytes, unsigned flags);
__CALL hipMemcpyHtoD(hipDeviceptr_t to, const void* from, size_t bytes);
__CALL hipMemcpyDtoH(void* to, hipDeviceptr_t from, size_t bytes);
__CALL hipMemcpyDtoD(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes);
__CALL hipMemcpyHtoDAsync(hipDeviceptr_t to, const void* from, size_t bytes, hipStream_t stream);
__CALL hipMemcpyDtoHAsync(void* to, hipDeviceptr_t from, size_t bytes, hipStream_t stream);
__CALL hipMemcpyDtoDAsync(hipDeviceptr_t to, hipDeviceptr_t from, size_t bytes, hipStream_t stream);
__CALL hipMemsetD8(hipDeviceptr_t to, unsigned char value, size_t count);
__CALL hipMemsetD8Async(hipDeviceptr_t to, unsigned char value, size_t count, __STREAM);
__CALL hipMemsetD32(hipDeviceptr_t to, int value, size_t count);
__CALL hipMemGetAddressRange(hipDeviceptr_t* base, size_t* bytes, hipDeviceptr_t address);
__CALL hipMemsetD16(hipDeviceptr_t to, unsigned short value, size_t count);
__CALL hipMemsetD16Async(hipDeviceptr_t to, unsigned short value, size_t count, __STREAM);
__CALL hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, __STREAM);
__CALL hipMemcpyWithStream(void* to, const void* from, size_t bytes, hipMemcpyKind kind,
                           hipStream_t stream);
__CALL hipMemAllocPitch(hipDeviceptr_t* address, size_t* pitch, size_t width, size_t height,
                        unsigned elementBytes);
__CALL hipPointerGetAttribute(void* value, hipPointer_attribute attribute, hipDeviceptr_t address);
__CALL hipStreamWriteValue32(hipStream_t stream, void* pointer, uint32_t value, unsigned flags);
__CALL hipStreamWriteValue64(hipStream_t stream, void* pointer, uint64_t value, unsigned flags);
__CALL hipMemPrefetchAsync(const void* pointer, size_t bytes, int device, __STREAM);
__CALL hipMemAdvise(const void* pointer, size_t bytes, hipMemoryAdvise advice, int device);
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
#if !defined(__cplusplus) || defined(HIP_API_PER_THREAD_DEFAULT_STREAM)
__CALL hipLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                       size_t sharedBytes __LOCKSTEP_DEFAULT(0), __STREAM);
#endif
__CALL hipExtLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                          size_t sharedBytes, hipStream_t stream, hipEvent_t start, hipEvent_t stop,
                          int flags);
__CALL hipModuleLaunchCooperativeKernel(hipFunction_t function, unsigned gridX, unsigned gridY,
                                        unsigned gridZ, unsigned blockX, unsigned blockY,
                                        unsigned blockZ, unsigned sharedBytes, hipStream_t stream,
                                        void** arguments);

__CALL hipLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                  unsigned sharedBytes, hipStream_t stream);
__CALL hipLaunchKernelExC(const hipLaunchConfig_t* config, const void* kernel, void** arguments);
__CALL hipStreamGetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                             hipLaunchAttributeValue* value);
__CALL hipStreamSetAttribute(hipStream_t stream, hipLaunchAttributeID attribute,
                             const hipLaunchAttributeValue* value);
__CALL hipGraphKernelNodeGetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                      hipLaunchAttributeValue* value);
__CALL hipGraphKernelNodeSetAttribute(hipGraphNode_t node, hipLaunchAttributeID attribute,
                                      const hipLaunchAttributeValue* value);

// Graphs, whose edges carry no data
__CALL hipStreamGetCaptureInfo(hipStream_t stream, hipStreamCaptureStatus* status,
                               unsigned long long* id);
__CALL hipStreamGetCaptureInfo_v2(hipStream_t stream, hipStreamCaptureStatus* status,
                                  unsigned long long* id __LOCKSTEP_DEFAULT(0),
                                  hipGraph_t* graph __LOCKSTEP_DEFAULT(0),
                                  const hipGraphNode_t** last __LOCKSTEP_DEFAULT(0),
                                  size_t* count __LOCKSTEP_DEFAULT(0));
__CALL hipStreamUpdateCaptureDependencies(hipStream_t stream, hipGraphNode_t* nodes, size_t count,
                                          unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL hipStreamBeginCaptureToGraph(hipStream_t stream, hipGraph_t graph,
                                    const hipGraphNode_t* after, const hipGraphEdgeData* edges,
                                    size_t count, hipStreamCaptureMode mode);
__CALL hipGraphAddNode(hipGraphNode_t* node, hipGraph_t graph, const hipGraphNode_t* after,
                       size_t count, hipGraphNodeParams* parameters);
__CALL hipGraphAddDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                               const hipGraphNode_t* to, size_t count);
__CALL hipGraphRemoveDependencies(hipGraph_t graph, const hipGraphNode_t* from,
                                  const hipGraphNode_t* to, size_t count);
__CALL hipGraphGetEdges(hipGraph_t graph, hipGraphNode_t* from, hipGraphNode_t* to, size_t* count);
__CALL hipGraphNodeGetDependencies(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count);
__CALL hipGraphNodeGetDependentNodes(hipGraphNode_t node, hipGraphNode_t* nodes, size_t* count);
__CALL hipGraphInstantiate(hipGraphExec_t* executable, hipGraph_t graph, hipGraphNode_t* errorNode,
                           char* log, size_t logBytes);
__CALL hipGraphExecUpdate(hipGraphExec_t executable, hipGraph_t graph, hipGraphNode_t* errorNode,
                          hipGraphExecUpdateResult* result);

#ifdef __cplusplus
}
#endif

#undef __CALL
#undef __STREAM

#include <lockstep/hip/shared_functions.h>

#if defined(__cplusplus) && !defined(__LOCKSTEP_DEFINES_HIP__)
extern "C++" template <class T>
hipError_t hipHostMalloc(T** pointer, size_t bytes, unsigned flags = 0) {
  return hipHostMalloc((void**)pointer, bytes, flags);
}
#endif

#ifdef __LOCKSTEP_HIP_OVER_CUDA__
#define hipCUDAErrorTohipError(error) (error)
#endif

#endif
