// The CUDA driver API. Values, layouts and symbol names are those of CUDA 13.
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__

#include <stdlib.h>

#include "lockstep/driver_structs.h"
#include "lockstep/driver_symbols.h"
#include "lockstep/driver_tensor_maps.h"
#include "lockstep/driver_textures.h"
#include "lockstep/uuid.h"

#define CUDA_VERSION 13000

#define CUDAAPI
#define CUDA_CB

#define CU_DEVICE_CPU ((CUdevice)(-1))
#define CU_DEVICE_INVALID ((CUdevice)(-2))
#define CU_STREAM_LEGACY ((CUstream)0x1)
#define CU_STREAM_PER_THREAD ((CUstream)0x2)
#define CU_MEMHOSTALLOC_PORTABLE 0x01
#define CU_MEMHOSTALLOC_DEVICEMAP 0x02
#define CU_MEMHOSTALLOC_WRITECOMBINED 0x04
#define CU_MEMHOSTREGISTER_PORTABLE 0x01
#define CU_MEMHOSTREGISTER_DEVICEMAP 0x02
#define CU_MEMHOSTREGISTER_IOMEMORY 0x04
#define CU_MEMHOSTREGISTER_READ_ONLY 0x08
#define CU_LAUNCH_PARAM_END ((void*)0x00)
#define CU_LAUNCH_PARAM_BUFFER_POINTER ((void*)0x01)
#define CU_LAUNCH_PARAM_BUFFER_SIZE ((void*)0x02)
#define CU_GRAPH_COND_ASSIGN_DEFAULT 0x01
#define CU_STREAM_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_STREAM_ATTRIBUTE_SYNCHRONIZATION_POLICY CU_LAUNCH_ATTRIBUTE_SYNCHRONIZATION_POLICY
#define CU_STREAM_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY
#define CU_KERNEL_NODE_ATTRIBUTE_ACCESS_POLICY_WINDOW CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW
#define CU_KERNEL_NODE_ATTRIBUTE_COOPERATIVE CU_LAUNCH_ATTRIBUTE_COOPERATIVE
#define CU_KERNEL_NODE_ATTRIBUTE_PRIORITY CU_LAUNCH_ATTRIBUTE_PRIORITY

#define __CALL __LOCKSTEP_API CUresult
#define __SHAPE                                                                     \
  unsigned gridX, unsigned gridY, unsigned gridZ, unsigned blockX, unsigned blockY, \
      unsigned blockZ, unsigned sharedBytes
#define __OPTIONS unsigned optionCount, CUjit_option *options, void **optionValues
#define __NEW_NODE CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t count

#ifdef __cplusplus
extern "C" {
#endif

// Start, errors and versions
__CALL cuInit(unsigned flags);
__CALL cuDriverGetVersion(int* version);
__CALL cuGetErrorName(CUresult error, const char** name);
__CALL cuGetErrorString(CUresult error, const char** text);
__CALL cuGetProcAddress(const char* name, void** function, int version, cuuint64_t flags,
                        CUdriverProcAddressQueryResult* status);
__CALL cuProfilerStart(void);
__CALL cuProfilerStop(void);

// Devices
__CALL cuDeviceGetCount(int* count);
__CALL cuDeviceGet(CUdevice* device, int ordinal);
__CALL cuDeviceGetName(char* name, int size, CUdevice device);
__CALL cuDeviceGetUuid(CUuuid* uuid, CUdevice device);
__CALL cuDeviceGetPCIBusId(char* text, int size, CUdevice device);
__CALL cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device);
__CALL cuDeviceComputeCapability(int* major, int* minor, CUdevice device);
__CALL cuDeviceTotalMem(size_t* bytes, CUdevice device);
__CALL cuDeviceGetByPCIBusId(CUdevice* device, const char* text);
__CALL cuDeviceGetP2PAttribute(int* value, CUdevice_P2PAttribute attribute, CUdevice from,
                               CUdevice to);
__CALL cuDeviceGetTexture1DLinearMaxWidth(size_t* texels, CUarray_format format, unsigned channels,
                                          CUdevice device);
__CALL cuDeviceCanAccessPeer(int* can, CUdevice device, CUdevice peer);

// Contexts
__CALL cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device);
__CALL cuDevicePrimaryCtxRelease(CUdevice device);
__CALL cuDevicePrimaryCtxReset(CUdevice device);
__CALL cuDevicePrimaryCtxGetState(CUdevice device, unsigned* flags, int* active);
__CALL cuDevicePrimaryCtxSetFlags(CUdevice device, unsigned flags);
__CALL cuCtxCreate(CUcontext* context, CUctxCreateParams* parameters, unsigned flags,
                   CUdevice device);
__CALL cuCtxDestroy(CUcontext context);
__CALL cuCtxGetCurrent(CUcontext* context);
__CALL cuCtxSetCurrent(CUcontext context);
__CALL cuCtxPushCurrent(CUcontext context);
__CALL cuCtxPopCurrent(CUcontext* context);
__CALL cuCtxGetDevice(CUdevice* device);
__CALL cuCtxGetFlags(unsigned* flags);
__CALL cuCtxSetFlags(unsigned flags);
__CALL cuCtxGetId(CUcontext context, unsigned long long* id);
__CALL cuCtxGetApiVersion(CUcontext context, unsigned* version);
__CALL cuCtxGetLimit(size_t* value, CUlimit limit);
__CALL cuCtxSetLimit(CUlimit limit, size_t value);
__CALL cuCtxGetCacheConfig(CUfunc_cache* preference);
__CALL cuCtxSetCacheConfig(CUfunc_cache preference);
__CALL cuCtxGetSharedMemConfig(CUsharedconfig* config);
__CALL cuCtxSetSharedMemConfig(CUsharedconfig config);
__CALL cuCtxGetStreamPriorityRange(int* least, int* greatest);
__CALL cuCtxEnablePeerAccess(CUcontext peer, unsigned flags);
__CALL cuCtxDisablePeerAccess(CUcontext peer);
__CALL cuCtxSynchronize(void);
__CALL cuCtxResetPersistingL2Cache(void);

// Modules, libraries and linking
__CALL cuModuleLoad(CUmodule* module, const char* path);
__CALL cuModuleLoadData(CUmodule* module, const void* image);
__CALL cuModuleLoadDataEx(CUmodule* module, const void* image, __OPTIONS);
__CALL cuModuleLoadFatBinary(CUmodule* module, const void* image);
__CALL cuModuleUnload(CUmodule module);
__CALL cuModuleGetLoadingMode(CUmoduleLoadingMode* mode);
__CALL cuModuleGetFunction(CUfunction* function, CUmodule module, const char* name);
__CALL cuModuleGetFunctionCount(unsigned* count, CUmodule module);
__CALL cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module);
__CALL cuModuleGetGlobal(CUdeviceptr* address, size_t* bytes, CUmodule module, const char* name);
__CALL cuLibraryLoadData(CUlibrary* library, const void* image, CUjit_option* options,
                         void** optionValues, unsigned optionCount, CUlibraryOption* libraryOptions,
                         void** libraryOptionValues, unsigned libraryOptionCount);
__CALL cuLibraryLoadFromFile(CUlibrary* library, const char* path, CUjit_option* options,
                             void** optionValues, unsigned optionCount,
                             CUlibraryOption* libraryOptions, void** libraryOptionValues,
                             unsigned libraryOptionCount);
__CALL cuLibraryUnload(CUlibrary library);
__CALL cuLibraryGetKernel(CUkernel* kernel, CUlibrary library, const char* name);
__CALL cuLibraryGetKernelCount(unsigned* count, CUlibrary library);
__CALL cuLibraryEnumerateKernels(CUkernel* kernels, unsigned count, CUlibrary library);
__CALL cuLibraryGetModule(CUmodule* module, CUlibrary library);
__CALL cuLibraryGetGlobal(CUdeviceptr* address, size_t* bytes, CUlibrary library, const char* name);
__CALL cuLibraryGetManaged(CUdeviceptr* address, size_t* bytes, CUlibrary library,
                           const char* name);
__CALL cuLinkCreate(__OPTIONS, CUlinkState* link);
__CALL cuLinkAddData(CUlinkState link, CUjitInputType type, void* data, size_t bytes,
                     const char* name, __OPTIONS);
__CALL cuLinkAddFile(CUlinkState link, CUjitInputType type, const char* path, __OPTIONS);
__CALL cuLinkComplete(CUlinkState link, void** image, size_t* bytes);
__CALL cuLinkDestroy(CUlinkState link);

// Functions and launches
__CALL cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function);
__CALL cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value);
__CALL cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference);
__CALL cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig config);
__CALL cuFuncGetName(const char** name, CUfunction function);
__CALL cuFuncGetModule(CUmodule* module, CUfunction function);
__CALL cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes);
__CALL cuFuncLoad(CUfunction function);
__CALL cuKernelGetFunction(CUfunction* function, CUkernel kernel);
__CALL cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                            CUdevice device);
__CALL cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                            CUdevice device);
__CALL cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device);
__CALL cuKernelGetLibrary(CUlibrary* library, CUkernel kernel);
__CALL cuKernelGetName(const char** name, CUkernel kernel);
__CALL cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes);
__CALL cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                   size_t sharedBytes);
__CALL cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                            int threads, size_t sharedBytes,
                                                            unsigned flags);
__CALL cuOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, CUfunction function,
                                        CUoccupancyB2DSize sharedBytesOf, size_t sharedBytes,
                                        int blockSizeLimit);
__CALL cuOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize, CUfunction function,
                                                 CUoccupancyB2DSize sharedBytesOf,
                                                 size_t sharedBytes, int blockSizeLimit,
                                                 unsigned flags);
__CALL cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction function, int blocks,
                                               int threads);
__CALL cuOccupancyMaxActiveClusters(int* clusters, CUfunction function,
                                    const CUlaunchConfig* config);
__CALL cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction function,
                                          const CUlaunchConfig* config);
__CALL cuTensorMapEncodeTiled(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                              void* address, const cuuint64_t* extents, const cuuint64_t* strides,
                              const cuuint32_t* box, const cuuint32_t* steps,
                              CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                              CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill);
__CALL cuTensorMapEncodeIm2col(CUtensorMap* map, CUtensorMapDataType type, cuuint32_t rank,
                               void* address, const cuuint64_t* extents, const cuuint64_t* strides,
                               const int* lowerCorner, const int* upperCorner, cuuint32_t channels,
                               cuuint32_t pixels, const cuuint32_t* steps,
                               CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                               CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill);
__CALL cuTensorMapReplaceAddress(CUtensorMap* map, void* address);
__CALL cuLaunchKernel(CUfunction function, __SHAPE, CUstream stream, void** arguments,
                      void** extra);
__CALL cuLaunchCooperativeKernel(CUfunction function, __SHAPE, CUstream stream, void** arguments);
__CALL cuLaunchKernelEx(const CUlaunchConfig* config, CUfunction function, void** arguments,
                        void** extra);
__CALL cuLaunchHostFunc(CUstream stream, CUhostFn function, void* data);

// Allocation
__CALL cuMemAlloc(CUdeviceptr* address, size_t bytes);
__CALL cuMemAllocPitch(CUdeviceptr* address, size_t* pitch, size_t width, size_t height,
                       unsigned elementBytes);
__CALL cuMemAllocManaged(CUdeviceptr* address, size_t bytes, unsigned flags);
__CALL cuMemFree(CUdeviceptr address);
__CALL cuMemAllocHost(void** pointer, size_t bytes);
__CALL cuMemHostAlloc(void** pointer, size_t bytes, unsigned flags);
__CALL cuMemFreeHost(void* pointer);
__CALL cuMemHostRegister(void* pointer, size_t bytes, unsigned flags);
__CALL cuMemHostUnregister(void* pointer);
__CALL cuMemHostGetDevicePointer(CUdeviceptr* address, void* pointer, unsigned flags);
__CALL cuMemHostGetFlags(unsigned* flags, void* pointer);
__CALL cuMemGetInfo(size_t* available, size_t* total);
__CALL cuMemGetAddressRange(CUdeviceptr* base, size_t* bytes, CUdeviceptr address);
__CALL cuPointerGetAttribute(void* value, CUpointer_attribute attribute, CUdeviceptr address);
__CALL cuPointerGetAttributes(unsigned count, CUpointer_attribute* attributes, void** values,
                              CUdeviceptr address);

// Managed memory
__CALL cuMemPrefetchAsync(CUdeviceptr address, size_t bytes, CUmemLocation location, unsigned flags,
                          CUstream stream);
__CALL cuMemAdvise(CUdeviceptr address, size_t bytes, CUmem_advise advice, CUmemLocation location);
__CALL cuStreamAttachMemAsync(CUstream stream, CUdeviceptr address, size_t bytes, unsigned flags);
__CALL cuMemPrefetchBatchAsync(CUdeviceptr* addresses, size_t* bytes, size_t count,
                               CUmemLocation* locations, size_t* firstUses, size_t locationCount,
                               unsigned long long flags, CUstream stream);
__CALL cuMemRangeGetAttribute(void* value, size_t valueBytes, CUmem_range_attribute attribute,
                              CUdeviceptr address, size_t bytes);
__CALL cuMemRangeGetAttributes(void** values, size_t* valueBytes, CUmem_range_attribute* attributes,
                               size_t count, CUdeviceptr address, size_t bytes);

// Memory pools
__CALL cuMemAllocAsync(CUdeviceptr* address, size_t bytes, CUstream stream);
__CALL cuMemAllocFromPoolAsync(CUdeviceptr* address, size_t bytes, CUmemoryPool pool,
                               CUstream stream);
__CALL cuMemFreeAsync(CUdeviceptr address, CUstream stream);
__CALL cuMemPoolCreate(CUmemoryPool* pool, const CUmemPoolProps* properties);
__CALL cuMemPoolDestroy(CUmemoryPool pool);
__CALL cuMemPoolTrimTo(CUmemoryPool pool, size_t bytes);
__CALL cuMemPoolExportToShareableHandle(void* shareable, CUmemoryPool pool,
                                        CUmemAllocationHandleType type, unsigned long long flags);
__CALL cuMemPoolImportFromShareableHandle(CUmemoryPool* pool, void* shareable,
                                          CUmemAllocationHandleType type, unsigned long long flags);
__CALL cuMemPoolExportPointer(CUmemPoolPtrExportData* data, CUdeviceptr address);
__CALL cuMemPoolImportPointer(CUdeviceptr* address, CUmemoryPool pool,
                              CUmemPoolPtrExportData* data);
__CALL cuIpcGetMemHandle(CUipcMemHandle* handle, CUdeviceptr address);
__CALL cuIpcOpenMemHandle(CUdeviceptr* address, CUipcMemHandle handle, unsigned flags);
__CALL cuIpcCloseMemHandle(CUdeviceptr address);
__CALL cuIpcGetEventHandle(CUipcEventHandle* handle, CUevent event);
__CALL cuIpcOpenEventHandle(CUevent* event, CUipcEventHandle handle);
__CALL cuMemPoolGetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value);
__CALL cuMemPoolSetAttribute(CUmemoryPool pool, CUmemPool_attribute attribute, void* value);
__CALL cuMemPoolSetAccess(CUmemoryPool pool, const CUmemAccessDesc* access, size_t count);
__CALL cuMemPoolGetAccess(CUmemAccess_flags* flags, CUmemoryPool pool, CUmemLocation* location);
__CALL cuMemGetDefaultMemPool(CUmemoryPool* pool, CUmemLocation* location,
                              CUmemAllocationType type);
__CALL cuMemGetMemPool(CUmemoryPool* pool, CUmemLocation* location, CUmemAllocationType type);
__CALL cuMemSetMemPool(CUmemLocation* location, CUmemAllocationType type, CUmemoryPool pool);
__CALL cuDeviceGetDefaultMemPool(CUmemoryPool* pool, CUdevice device);
__CALL cuDeviceGetMemPool(CUmemoryPool* pool, CUdevice device);
__CALL cuDeviceSetMemPool(CUdevice device, CUmemoryPool pool);

// Virtual memory management
__CALL cuMemGetAllocationGranularity(size_t* bytes, const CUmemAllocationProp* properties,
                                     CUmemAllocationGranularity_flags kind);
__CALL cuMemAddressReserve(CUdeviceptr* address, size_t bytes, size_t alignment, CUdeviceptr hint,
                           unsigned long long flags);
__CALL cuMemAddressFree(CUdeviceptr address, size_t bytes);
__CALL cuMemCreate(CUmemGenericAllocationHandle* memory, size_t bytes,
                   const CUmemAllocationProp* properties, unsigned long long flags);
__CALL cuMemRelease(CUmemGenericAllocationHandle memory);
__CALL cuMemExportToShareableHandle(void* shareable, CUmemGenericAllocationHandle memory,
                                    CUmemAllocationHandleType type, unsigned long long flags);
__CALL cuMemImportFromShareableHandle(CUmemGenericAllocationHandle* memory, void* shareable,
                                      CUmemAllocationHandleType type);
__CALL cuMemGetAllocationPropertiesFromHandle(CUmemAllocationProp* properties,
                                              CUmemGenericAllocationHandle memory);
__CALL cuMemRetainAllocationHandle(CUmemGenericAllocationHandle* memory, void* address);
__CALL cuMemMap(CUdeviceptr address, size_t bytes, size_t offset,
                CUmemGenericAllocationHandle memory, unsigned long long flags);
__CALL cuMemUnmap(CUdeviceptr address, size_t bytes);
__CALL cuMemSetAccess(CUdeviceptr address, size_t bytes, const CUmemAccessDesc* access,
                      size_t count);
__CALL cuMemGetAccess(unsigned long long* flags, const CUmemLocation* location,
                      CUdeviceptr address);

// Arrays, textures and surfaces
__CALL cuArrayCreate(CUarray* array, const CUDA_ARRAY_DESCRIPTOR* shape);
__CALL cuArray3DCreate(CUarray* array, const CUDA_ARRAY3D_DESCRIPTOR* shape);
__CALL cuArrayGetDescriptor(CUDA_ARRAY_DESCRIPTOR* shape, CUarray array);
__CALL cuArray3DGetDescriptor(CUDA_ARRAY3D_DESCRIPTOR* shape, CUarray array);
__CALL cuArrayDestroy(CUarray array);
__CALL cuMipmappedArrayCreate(CUmipmappedArray* mipmap, const CUDA_ARRAY3D_DESCRIPTOR* shape,
                              unsigned levels);
__CALL cuMipmappedArrayGetLevel(CUarray* array, CUmipmappedArray mipmap, unsigned level);
__CALL cuMipmappedArrayDestroy(CUmipmappedArray mipmap);
__CALL cuMemcpyHtoA(CUarray to, size_t offset, const void* from, size_t bytes);
__CALL cuMemcpyDtoA(CUarray to, size_t offset, CUdeviceptr from, size_t bytes);
__CALL cuMemcpyAtoH(void* to, CUarray from, size_t offset, size_t bytes);
__CALL cuMemcpyAtoD(CUdeviceptr to, CUarray from, size_t offset, size_t bytes);
__CALL cuMemcpyAtoA(CUarray to, size_t toOffset, CUarray from, size_t fromOffset, size_t bytes);
__CALL cuMemcpyHtoAAsync(CUarray to, size_t offset, const void* from, size_t bytes,
                         CUstream stream);
__CALL cuMemcpyAtoHAsync(void* to, CUarray from, size_t offset, size_t bytes, CUstream stream);
__CALL cuTexObjectCreate(CUtexObject* texture, const CUDA_RESOURCE_DESC* resource,
                         const CUDA_TEXTURE_DESC* sampling, const CUDA_RESOURCE_VIEW_DESC* view);
__CALL cuTexObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUtexObject texture);
__CALL cuTexObjectGetTextureDesc(CUDA_TEXTURE_DESC* sampling, CUtexObject texture);
__CALL cuTexObjectDestroy(CUtexObject texture);
__CALL cuSurfObjectCreate(CUsurfObject* surface, const CUDA_RESOURCE_DESC* resource);
__CALL cuSurfObjectGetResourceDesc(CUDA_RESOURCE_DESC* resource, CUsurfObject surface);
__CALL cuSurfObjectDestroy(CUsurfObject surface);

// Copies and fills
__CALL cuMemcpy(CUdeviceptr to, CUdeviceptr from, size_t bytes);
__CALL cuMemcpyHtoD(CUdeviceptr to, const void* from, size_t bytes);
__CALL cuMemcpyDtoH(void* to, CUdeviceptr from, size_t bytes);
__CALL cuMemcpyDtoD(CUdeviceptr to, CUdeviceptr from, size_t bytes);
__CALL cuMemcpyPeer(CUdeviceptr to, CUcontext toContext, CUdeviceptr from, CUcontext fromContext,
                    size_t bytes);
__CALL cuMemcpy2D(const CUDA_MEMCPY2D* copy);
__CALL cuMemcpy2DUnaligned(const CUDA_MEMCPY2D* copy);
__CALL cuMemcpy3D(const CUDA_MEMCPY3D* copy);
__CALL cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream);
__CALL cuMemcpyHtoDAsync(CUdeviceptr to, const void* from, size_t bytes, CUstream stream);
__CALL cuMemcpyDtoHAsync(void* to, CUdeviceptr from, size_t bytes, CUstream stream);
__CALL cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream stream);
__CALL cuMemcpyPeerAsync(CUdeviceptr to, CUcontext toContext, CUdeviceptr from,
                         CUcontext fromContext, size_t bytes, CUstream stream);
__CALL cuMemcpy2DAsync(const CUDA_MEMCPY2D* copy, CUstream stream);
__CALL cuMemcpy3DAsync(const CUDA_MEMCPY3D* copy, CUstream stream);
__CALL cuMemcpy3DPeer(const CUDA_MEMCPY3D_PEER* copy);
__CALL cuMemcpy3DPeerAsync(const CUDA_MEMCPY3D_PEER* copy, CUstream stream);
__CALL cuMemcpyBatchAsync(CUdeviceptr* to, CUdeviceptr* from, size_t* bytes, size_t count,
                          CUmemcpyAttributes* attributes, size_t* firstUses, size_t attributeCount,
                          CUstream stream);
__CALL cuMemcpy3DBatchAsync(size_t count, CUDA_MEMCPY3D_BATCH_OP* copies, unsigned long long flags,
                            CUstream stream);
__CALL cuMemsetD8(CUdeviceptr to, unsigned char value, size_t count);
__CALL cuMemsetD2D8(CUdeviceptr to, size_t pitch, unsigned char value, size_t width, size_t height);
__CALL cuMemsetD16(CUdeviceptr to, unsigned short value, size_t count);
__CALL cuMemsetD2D16(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                     size_t height);
__CALL cuMemsetD32(CUdeviceptr to, unsigned value, size_t count);
__CALL cuMemsetD2D32(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height);
__CALL cuMemsetD8Async(CUdeviceptr to, unsigned char value, size_t count, CUstream stream);
__CALL cuMemsetD2D8Async(CUdeviceptr to, size_t pitch, unsigned char value, size_t width,
                         size_t height, CUstream stream);
__CALL cuMemsetD16Async(CUdeviceptr to, unsigned short value, size_t count, CUstream stream);
__CALL cuMemsetD2D16Async(CUdeviceptr to, size_t pitch, unsigned short value, size_t width,
                          size_t height, CUstream stream);
__CALL cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream);
__CALL cuMemsetD2D32Async(CUdeviceptr to, size_t pitch, unsigned value, size_t width, size_t height,
                          CUstream stream);

// Streams and events
__CALL cuStreamCreate(CUstream* stream, unsigned flags);
__CALL cuStreamCreateWithPriority(CUstream* stream, unsigned flags, int priority);
__CALL cuStreamDestroy(CUstream stream);
__CALL cuStreamGetFlags(CUstream stream, unsigned* flags);
__CALL cuStreamGetPriority(CUstream stream, int* priority);
__CALL cuStreamGetId(CUstream stream, unsigned long long* id);
__CALL cuStreamGetCtx(CUstream stream, CUcontext* context);

// Green contexts and tensor maps are refused, but CCCL's headers name them.
typedef struct CUgreenCtx_st* CUgreenCtx;
typedef struct CUdevResourceDesc_st* CUdevResourceDesc;
typedef enum { CU_GREEN_CTX_DEFAULT_STREAM = 1 } CUgreenCtxCreate_flags;
__CALL cuStreamGetCtx_v2(CUstream stream, CUcontext* context, CUgreenCtx* greenContext);
__CALL cuGreenCtxCreate(CUgreenCtx* context, CUdevResourceDesc resources, CUdevice device,
                        unsigned flags);
__CALL cuGreenCtxDestroy(CUgreenCtx context);
__CALL cuGreenCtxGetId(CUgreenCtx context, unsigned long long* id);
__CALL cuCtxFromGreenCtx(CUcontext* context, CUgreenCtx greenContext);

__CALL cuStreamGetDevice(CUstream stream, CUdevice* device);
__CALL cuStreamGetAttribute(CUstream stream, CUlaunchAttributeID attribute,
                            CUlaunchAttributeValue* value);
__CALL cuStreamSetAttribute(CUstream stream, CUlaunchAttributeID attribute,
                            const CUlaunchAttributeValue* value);
__CALL cuStreamCopyAttributes(CUstream to, CUstream from);
__CALL cuStreamQuery(CUstream stream);
__CALL cuStreamSynchronize(CUstream stream);
__CALL cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags);
__CALL cuStreamAddCallback(CUstream stream, CUstreamCallback callback, void* data, unsigned flags);
__CALL cuEventCreate(CUevent* event, unsigned flags);
__CALL cuEventDestroy(CUevent event);
__CALL cuEventRecord(CUevent event, CUstream stream);
__CALL cuEventRecordWithFlags(CUevent event, CUstream stream, unsigned flags);
__CALL cuEventQuery(CUevent event);
__CALL cuEventSynchronize(CUevent event);
__CALL cuEventElapsedTime(float* milliseconds, CUevent start, CUevent end);

// Stream memory operations
__CALL cuStreamWaitValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags);
__CALL cuStreamWaitValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags);
__CALL cuStreamWriteValue32(CUstream stream, CUdeviceptr address, cuuint32_t value, unsigned flags);
__CALL cuStreamWriteValue64(CUstream stream, CUdeviceptr address, cuuint64_t value, unsigned flags);
__CALL cuStreamBatchMemOp(CUstream stream, unsigned count, CUstreamBatchMemOpParams* steps,
                          unsigned flags);

// Stream capture
__CALL cuStreamBeginCapture(CUstream stream, CUstreamCaptureMode mode);
__CALL cuStreamBeginCaptureToGraph(CUstream stream, CUgraph graph, const CUgraphNode* after,
                                   const CUgraphEdgeData* edges, size_t count,
                                   CUstreamCaptureMode mode);
__CALL cuStreamUpdateCaptureDependencies(CUstream stream, CUgraphNode* nodes,
                                         const CUgraphEdgeData* edges, size_t count,
                                         unsigned flags);
__CALL cuStreamEndCapture(CUstream stream, CUgraph* graph);
__CALL cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus* status);
__CALL cuStreamGetCaptureInfo(CUstream stream, CUstreamCaptureStatus* status, cuuint64_t* id,
                              CUgraph* graph, const CUgraphNode** last,
                              const CUgraphEdgeData** edges, size_t* count);
__CALL cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode);

// Graphs
__CALL cuGraphCreate(CUgraph* graph, unsigned flags);
__CALL cuGraphClone(CUgraph* clone, CUgraph graph);
__CALL cuGraphDestroy(CUgraph graph);
__CALL cuGraphAddEmptyNode(__NEW_NODE);
__CALL cuGraphAddKernelNode(__NEW_NODE, const CUDA_KERNEL_NODE_PARAMS* launch);
__CALL cuGraphAddMemcpyNode(__NEW_NODE, const CUDA_MEMCPY3D* copy, CUcontext context);
__CALL cuGraphAddMemsetNode(__NEW_NODE, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context);
__CALL cuGraphAddHostNode(__NEW_NODE, const CUDA_HOST_NODE_PARAMS* call);
__CALL cuGraphAddChildGraphNode(__NEW_NODE, CUgraph child);
__CALL cuGraphAddEventRecordNode(__NEW_NODE, CUevent event);
__CALL cuGraphAddEventWaitNode(__NEW_NODE, CUevent event);
__CALL cuGraphAddMemAllocNode(__NEW_NODE, CUDA_MEM_ALLOC_NODE_PARAMS* allocation);
__CALL cuGraphAddMemFreeNode(__NEW_NODE, CUdeviceptr address);
__CALL cuGraphAddDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                              const CUgraphEdgeData* edges, size_t count);
__CALL cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count);
__CALL cuGraphGetRootNodes(CUgraph graph, CUgraphNode* nodes, size_t* count);
__CALL cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type);
__CALL cuGraphKernelNodeSetParams(CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* launch);
__CALL cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph graph,
                                   unsigned long long flags);
__CALL cuGraphExecKernelNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_KERNEL_NODE_PARAMS* launch);
__CALL cuGraphExecMemcpyNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_MEMCPY3D* copy, CUcontext context);
__CALL cuGraphMemcpyNodeSetParams(CUgraphNode node, const CUDA_MEMCPY3D* copy);
__CALL cuGraphMemsetNodeSetParams(CUgraphNode node, const CUDA_MEMSET_NODE_PARAMS* fill);
__CALL cuGraphHostNodeSetParams(CUgraphNode node, const CUDA_HOST_NODE_PARAMS* call);
__CALL cuGraphExecMemsetNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                      const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext context);
__CALL cuGraphExecHostNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                    const CUDA_HOST_NODE_PARAMS* call);
__CALL cuGraphExecUpdate(CUgraphExec executable, CUgraph graph,
                         CUgraphExecUpdateResultInfo* result);
__CALL cuGraphAddNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                      const CUgraphEdgeData* edges, size_t count, CUgraphNodeParams* parameters);
__CALL cuGraphNodeSetParams(CUgraphNode node, CUgraphNodeParams* parameters);
__CALL cuGraphExecNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                CUgraphNodeParams* parameters);
__CALL cuGraphDestroyNode(CUgraphNode node);
__CALL cuGraphRemoveDependencies(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                 const CUgraphEdgeData* edges, size_t count);
__CALL cuGraphGetEdges(CUgraph graph, CUgraphNode* from, CUgraphNode* to, CUgraphEdgeData* edges,
                       size_t* count);
__CALL cuGraphNodeGetDependencies(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                  size_t* count);
__CALL cuGraphNodeGetDependentNodes(CUgraphNode node, CUgraphNode* nodes, CUgraphEdgeData* edges,
                                    size_t* count);
__CALL cuGraphNodeFindInClone(CUgraphNode* node, CUgraphNode original, CUgraph clone);
__CALL cuGraphDebugDotPrint(CUgraph graph, const char* path, unsigned flags);
__CALL cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* launch);
__CALL cuGraphMemcpyNodeGetParams(CUgraphNode node, CUDA_MEMCPY3D* copy);
__CALL cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* fill);
__CALL cuGraphHostNodeGetParams(CUgraphNode node, CUDA_HOST_NODE_PARAMS* call);
__CALL cuGraphMemAllocNodeGetParams(CUgraphNode node, CUDA_MEM_ALLOC_NODE_PARAMS* allocation);
__CALL cuGraphMemFreeNodeGetParams(CUgraphNode node, CUdeviceptr* address);
__CALL cuGraphChildGraphNodeGetGraph(CUgraphNode node, CUgraph* child);
__CALL cuGraphEventRecordNodeGetEvent(CUgraphNode node, CUevent* event);
__CALL cuGraphEventWaitNodeGetEvent(CUgraphNode node, CUevent* event);
__CALL cuGraphEventRecordNodeSetEvent(CUgraphNode node, CUevent event);
__CALL cuGraphEventWaitNodeSetEvent(CUgraphNode node, CUevent event);
__CALL cuGraphExecEventRecordNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event);
__CALL cuGraphExecEventWaitNodeSetEvent(CUgraphExec executable, CUgraphNode node, CUevent event);
__CALL cuGraphExecChildGraphNodeSetParams(CUgraphExec executable, CUgraphNode node, CUgraph child);
__CALL cuGraphNodeSetEnabled(CUgraphExec executable, CUgraphNode node, unsigned enabled);
__CALL cuGraphNodeGetEnabled(CUgraphExec executable, CUgraphNode node, unsigned* enabled);
__CALL cuGraphInstantiateWithParams(CUgraphExec* executable, CUgraph graph,
                                    CUDA_GRAPH_INSTANTIATE_PARAMS* parameters);
__CALL cuDeviceGetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value);
__CALL cuDeviceSetGraphMemAttribute(CUdevice device, CUgraphMem_attribute attribute, void* value);
__CALL cuGraphUpload(CUgraphExec executable, CUstream stream);
__CALL cuGraphLaunch(CUgraphExec executable, CUstream stream);
__CALL cuGraphExecDestroy(CUgraphExec executable);
__CALL cuDeviceGraphMemTrim(CUdevice device);
__CALL cuGraphExecGetFlags(CUgraphExec executable, cuuint64_t* flags);
__CALL cuGraphKernelNodeGetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                     CUkernelNodeAttrValue* value);
__CALL cuGraphKernelNodeSetAttribute(CUgraphNode node, CUkernelNodeAttrID attribute,
                                     const CUkernelNodeAttrValue* value);
__CALL cuGraphKernelNodeCopyAttributes(CUgraphNode to, CUgraphNode from);
__CALL cuGraphAddBatchMemOpNode(__NEW_NODE, const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch);
__CALL cuGraphBatchMemOpNodeGetParams(CUgraphNode node, CUDA_BATCH_MEM_OP_NODE_PARAMS* batch);
__CALL cuGraphBatchMemOpNodeSetParams(CUgraphNode node, const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch);
__CALL cuGraphExecBatchMemOpNodeSetParams(CUgraphExec executable, CUgraphNode node,
                                          const CUDA_BATCH_MEM_OP_NODE_PARAMS* batch);
__CALL cuGraphConditionalHandleCreate(CUgraphConditionalHandle* handle, CUgraph graph,
                                      CUcontext context, unsigned defaultValue, unsigned flags);

// User objects
__CALL cuUserObjectCreate(CUuserObject* object, void* data, CUhostFn destroy, unsigned count,
                          unsigned flags);
__CALL cuUserObjectRetain(CUuserObject object, unsigned count);
__CALL cuUserObjectRelease(CUuserObject object, unsigned count);
__CALL cuGraphRetainUserObject(CUgraph graph, CUuserObject object, unsigned count, unsigned flags);
__CALL cuGraphReleaseUserObject(CUgraph graph, CUuserObject object, unsigned count);

#ifdef __cplusplus
}

/// The form that this function had before CUDA 13.
inline CUresult cuCtxCreate(CUcontext* context, unsigned flags, CUdevice device) {
  return cuCtxCreate(context, NULL, flags, device);
}
#endif

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
static __inline__ CUresult __lockstepGetPerThreadProcAddress(
    const char* name, void** function, int version, cuuint64_t flags,
    CUdriverProcAddressQueryResult* status) {
  if (flags == CU_GET_PROC_ADDRESS_DEFAULT) flags = CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  return cuGetProcAddress(name, function, version, flags, status);
}
#define cuGetProcAddress_v2 __lockstepGetPerThreadProcAddress
#endif

#undef __CALL
#undef __SHAPE
#undef __OPTIONS
#undef __NEW_NODE

#endif
