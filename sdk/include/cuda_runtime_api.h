// The C functions of the CUDA runtime API.
#ifndef __CUDA_RUNTIME_API_H__
#define __CUDA_RUNTIME_API_H__

#include "driver_types.h"
#include "surface_types.h"
#include "texture_types.h"

#define CUDART_VERSION 13000

#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
#include "lockstep/runtime_per_thread.h"
#endif

#define __CALL __LOCKSTEP_API cudaError_t
#define __STREAM cudaStream_t stream __LOCKSTEP_DEFAULT(0)
#define __NEW_NODE \
  cudaGraphNode_t *node, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count

#ifdef __cplusplus
extern "C" {
#endif

// Errors and versions
__CALL cudaGetLastError(void);
__CALL cudaPeekAtLastError(void);
__LOCKSTEP_API const char* cudaGetErrorName(cudaError_t error);
__LOCKSTEP_API const char* cudaGetErrorString(cudaError_t error);
__CALL cudaDriverGetVersion(int* version);
__CALL cudaRuntimeGetVersion(int* version);
__CALL cudaGetDriverEntryPoint(const char* name, void** function, unsigned long long flags,
                               cudaDriverEntryPointQueryResult* status __LOCKSTEP_DEFAULT(0));
__CALL cudaGetDriverEntryPointByVersion(
    const char* name, void** function, unsigned version, unsigned long long flags,
    cudaDriverEntryPointQueryResult* status __LOCKSTEP_DEFAULT(0));

// Devices
__CALL cudaGetDeviceCount(int* count);
__CALL cudaGetDevice(int* device);
__CALL cudaSetDevice(int device);
__CALL cudaSetValidDevices(int* devices, int count);
__CALL cudaInitDevice(int device, unsigned deviceFlags, unsigned flags);
__CALL cudaChooseDevice(int* device, const cudaDeviceProp* wanted);
__CALL cudaGetDeviceProperties(cudaDeviceProp* properties, int device);
__CALL cudaDeviceGetAttribute(int* value, cudaDeviceAttr attribute, int device);
__CALL cudaDeviceGetPCIBusId(char* text, int size, int device);
__CALL cudaGetDeviceFlags(unsigned* flags);
__CALL cudaSetDeviceFlags(unsigned flags);
__CALL cudaDeviceGetLimit(size_t* value, cudaLimit limit);
__CALL cudaDeviceSetLimit(cudaLimit limit, size_t value);
__CALL cudaDeviceGetCacheConfig(cudaFuncCache* preference);
__CALL cudaDeviceSetCacheConfig(cudaFuncCache preference);
__CALL cudaDeviceGetSharedMemConfig(cudaSharedMemConfig* config);
__CALL cudaDeviceSetSharedMemConfig(cudaSharedMemConfig config);
__CALL cudaDeviceGetStreamPriorityRange(int* least, int* greatest);
__CALL cudaDeviceGetByPCIBusId(int* device, const char* text);
__CALL cudaDeviceGetP2PAttribute(int* value, cudaDeviceP2PAttr attribute, int from, int to);
__CALL cudaCtxResetPersistingL2Cache(void);
__CALL cudaDeviceCanAccessPeer(int* can, int device, int peer);
__CALL cudaDeviceEnablePeerAccess(int peer, unsigned flags);
__CALL cudaDeviceDisablePeerAccess(int peer);
__CALL cudaDeviceSynchronize(void);
__CALL cudaDeviceReset(void);
__CALL cudaProfilerStart(void);
__CALL cudaProfilerStop(void);

// Names that CUDA 13 removed and programs still use
__CALL cudaThreadSynchronize(void);
__CALL cudaThreadExit(void);
__CALL cudaThreadGetLimit(size_t* value, cudaLimit limit);
__CALL cudaThreadSetLimit(cudaLimit limit, size_t value);
__CALL cudaThreadGetCacheConfig(cudaFuncCache* preference);
__CALL cudaThreadSetCacheConfig(cudaFuncCache preference);

// Allocation
__CALL cudaMalloc(void** pointer, size_t bytes);
__CALL cudaMallocPitch(void** pointer, size_t* pitch, size_t width, size_t height);
__CALL cudaMalloc3D(cudaPitchedPtr* pointer, cudaExtent extent);
__CALL cudaMallocManaged(void** pointer, size_t bytes,
                         unsigned flags __LOCKSTEP_DEFAULT(cudaMemAttachGlobal));
__CALL cudaFree(void* pointer);
__CALL cudaMallocHost(void** pointer, size_t bytes);
__CALL cudaHostAlloc(void** pointer, size_t bytes, unsigned flags);
__CALL cudaFreeHost(void* pointer);
__CALL cudaHostRegister(void* pointer, size_t bytes, unsigned flags);
__CALL cudaHostUnregister(void* pointer);
__CALL cudaHostGetDevicePointer(void** onDevice, void* onHost, unsigned flags);
__CALL cudaHostGetFlags(unsigned* flags, void* pointer);
__CALL cudaMemGetInfo(size_t* available, size_t* total);
__CALL cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer);

// Managed memory
__CALL cudaMemPrefetchAsync(const void* pointer, size_t bytes, cudaMemLocation location,
                            unsigned flags, __STREAM);
__CALL cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                     cudaMemLocation location);
__CALL cudaStreamAttachMemAsync(cudaStream_t stream, void* pointer,
                                size_t bytes __LOCKSTEP_DEFAULT(0),
                                unsigned flags __LOCKSTEP_DEFAULT(cudaMemAttachSingle));
__CALL cudaMemPrefetchBatchAsync(void** pointers, size_t* bytes, size_t count,
                                 cudaMemLocation* locations, size_t* firstUses,
                                 size_t locationCount, unsigned long long flags,
                                 cudaStream_t stream);
__CALL cudaMemRangeGetAttribute(void* value, size_t valueBytes, cudaMemRangeAttribute attribute,
                                const void* pointer, size_t bytes);
__CALL cudaMemRangeGetAttributes(void** values, size_t* valueBytes,
                                 cudaMemRangeAttribute* attributes, size_t count,
                                 const void* pointer, size_t bytes);

// Memory pools
__CALL cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t stream);
__CALL cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool,
                               cudaStream_t stream);
__CALL cudaFreeAsync(void* pointer, cudaStream_t stream);
__CALL cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties);
__CALL cudaMemPoolDestroy(cudaMemPool_t pool);
__CALL cudaMemPoolTrimTo(cudaMemPool_t pool, size_t bytes);
__CALL cudaMemPoolGetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
__CALL cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr attribute, void* value);
__CALL cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* access, size_t count);
__CALL cudaMemPoolGetAccess(cudaMemAccessFlags* flags, cudaMemPool_t pool,
                            cudaMemLocation* location);
__CALL cudaMemGetDefaultMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                                cudaMemAllocationType type);
__CALL cudaMemGetMemPool(cudaMemPool_t* pool, cudaMemLocation* location,
                         cudaMemAllocationType type);
__CALL cudaMemSetMemPool(cudaMemLocation* location, cudaMemAllocationType type, cudaMemPool_t pool);
__CALL cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device);
__CALL cudaDeviceGetMemPool(cudaMemPool_t* pool, int device);
__CALL cudaDeviceSetMemPool(int device, cudaMemPool_t pool);

// Copies and fills
__CALL cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind);
__CALL cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind, __STREAM);
__CALL cudaMemcpy2D(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                    size_t height, cudaMemcpyKind kind);
__CALL cudaMemcpy2DAsync(void* to, size_t toPitch, const void* from, size_t fromPitch, size_t width,
                         size_t height, cudaMemcpyKind kind, __STREAM);
__CALL cudaMemcpy3D(const cudaMemcpy3DParms* copy);
__CALL cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, __STREAM);
__CALL cudaMemcpyPeer(void* to, int toDevice, const void* from, int fromDevice, size_t bytes);
__CALL cudaMemcpyPeerAsync(void* to, int toDevice, const void* from, int fromDevice, size_t bytes,
                           __STREAM);
__CALL cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* copy);
__CALL cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* copy, __STREAM);
__CALL cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes,
                            size_t count, cudaMemcpyAttributes* attributes, size_t* firstUses,
                            size_t attributeCount, cudaStream_t stream);
__CALL cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies, unsigned long long flags,
                              cudaStream_t stream);
__CALL cudaMemset(void* to, int value, size_t bytes);
__CALL cudaMemsetAsync(void* to, int value, size_t bytes, __STREAM);
__CALL cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t height);
__CALL cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t height, __STREAM);
__CALL cudaMemset3D(cudaPitchedPtr to, int value, cudaExtent extent);
__CALL cudaMemset3DAsync(cudaPitchedPtr to, int value, cudaExtent extent, __STREAM);

// Arrays, textures and surfaces
__LOCKSTEP_API cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                           cudaChannelFormatKind kind);
__CALL cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                       size_t height __LOCKSTEP_DEFAULT(0), unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent extent,
                         unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaMallocMipmappedArray(cudaMipmappedArray_t* mipmap, const cudaChannelFormatDesc* format,
                                cudaExtent extent, unsigned levels,
                                unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaGetMipmappedArrayLevel(cudaArray_t* array, cudaMipmappedArray_const_t mipmap,
                                  unsigned level);
__CALL cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* extent, unsigned* flags,
                        cudaArray_t array);
__CALL cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array);
__CALL cudaDeviceGetTexture1DLinearMaxWidth(size_t* texels, const cudaChannelFormatDesc* format,
                                            int device);
__CALL cudaFreeArray(cudaArray_t array);
__CALL cudaFreeMipmappedArray(cudaMipmappedArray_t mipmap);
__CALL cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                           size_t width, size_t height, cudaMemcpyKind kind);
__CALL cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind kind, __STREAM);
__CALL cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                             size_t width, size_t height, cudaMemcpyKind kind);
__CALL cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x,
                                  size_t y, size_t width, size_t height, cudaMemcpyKind kind,
                                  __STREAM);
__CALL cudaMemcpy2DArrayToArray(cudaArray_t to, size_t toX, size_t toY, cudaArray_const_t from,
                                size_t fromX, size_t fromY, size_t width, size_t height,
                                cudaMemcpyKind kind __LOCKSTEP_DEFAULT(cudaMemcpyDeviceToDevice));
__CALL cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                         cudaMemcpyKind kind);
__CALL cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind, __STREAM);
__CALL cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                           cudaMemcpyKind kind);
__CALL cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind, __STREAM);
__CALL cudaCreateTextureObject(cudaTextureObject_t* texture, const cudaResourceDesc* resource,
                               const cudaTextureDesc* sampling, const cudaResourceViewDesc* view);
__CALL cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t texture);
__CALL cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t texture);
__CALL cudaDestroyTextureObject(cudaTextureObject_t texture);
__CALL cudaCreateSurfaceObject(cudaSurfaceObject_t* surface, const cudaResourceDesc* resource);
__CALL cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t surface);
__CALL cudaDestroySurfaceObject(cudaSurfaceObject_t surface);

// Device variables
__CALL cudaGetSymbolAddress(void** pointer, const void* symbol);
__CALL cudaGetSymbolSize(size_t* bytes, const void* symbol);
__CALL cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes,
                          size_t offset __LOCKSTEP_DEFAULT(0),
                          cudaMemcpyKind kind __LOCKSTEP_DEFAULT(cudaMemcpyHostToDevice));
__CALL cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes,
                            size_t offset __LOCKSTEP_DEFAULT(0),
                            cudaMemcpyKind kind __LOCKSTEP_DEFAULT(cudaMemcpyDeviceToHost));
__CALL cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind, __STREAM);
__CALL cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind, __STREAM);

// Streams
__CALL cudaStreamCreate(cudaStream_t* stream);
__CALL cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
__CALL cudaStreamCreateWithPriority(cudaStream_t* stream, unsigned flags, int priority);
__CALL cudaStreamDestroy(cudaStream_t stream);
__CALL cudaStreamGetFlags(cudaStream_t stream, unsigned* flags);
__CALL cudaStreamGetPriority(cudaStream_t stream, int* priority);
__CALL cudaStreamGetId(cudaStream_t stream, unsigned long long* id);
__CALL cudaStreamGetDevice(cudaStream_t stream, int* device);
__CALL cudaStreamGetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                              cudaLaunchAttributeValue* value);
__CALL cudaStreamSetAttribute(cudaStream_t stream, cudaLaunchAttributeID attribute,
                              const cudaLaunchAttributeValue* value);
__CALL cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from);
__CALL cudaStreamQuery(cudaStream_t stream);
__CALL cudaStreamSynchronize(cudaStream_t stream);
__CALL cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event,
                           unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void* data,
                             unsigned flags);
__CALL cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void* data);

// Events
__CALL cudaEventCreate(cudaEvent_t* event);
__CALL cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
__CALL cudaEventDestroy(cudaEvent_t event);
__CALL cudaEventRecord(cudaEvent_t event, __STREAM);
__CALL cudaEventRecordWithFlags(cudaEvent_t event, __STREAM, unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaEventQuery(cudaEvent_t event);
__CALL cudaEventSynchronize(cudaEvent_t event);
__CALL cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end);

// Between processes
__CALL cudaIpcGetMemHandle(cudaIpcMemHandle_t* handle, void* pointer);
__CALL cudaIpcOpenMemHandle(void** pointer, cudaIpcMemHandle_t handle, unsigned flags);
__CALL cudaIpcCloseMemHandle(void* pointer);
__CALL cudaMemPoolExportToShareableHandle(void* shareable, cudaMemPool_t pool,
                                          cudaMemAllocationHandleType type, unsigned flags);
__CALL cudaMemPoolImportFromShareableHandle(cudaMemPool_t* pool, void* shareable,
                                            cudaMemAllocationHandleType type, unsigned flags);
__CALL cudaMemPoolExportPointer(cudaMemPoolPtrExportData* data, void* pointer);
__CALL cudaMemPoolImportPointer(void** pointer, cudaMemPool_t pool, cudaMemPoolPtrExportData* data);
__CALL cudaIpcGetEventHandle(cudaIpcEventHandle_t* handle, cudaEvent_t event);
__CALL cudaIpcOpenEventHandle(cudaEvent_t* event, cudaIpcEventHandle_t handle);

// Kernels
__CALL cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                        size_t sharedBytes, cudaStream_t stream);
__CALL cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                   size_t sharedBytes, cudaStream_t stream);
__CALL cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel, void** arguments);
__CALL cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel);
__CALL cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
__CALL cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference);
__CALL cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config);
__CALL cudaFuncGetName(const char** name, const void* kernel);
__CALL cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes);
__CALL cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel);
__CALL cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel, int threads,
                                                     size_t sharedBytes);
__CALL cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                              int threads, size_t sharedBytes,
                                                              unsigned flags);
__CALL cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                      const cudaLaunchConfig_t* config);
__CALL cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel,
                                            const cudaLaunchConfig_t* config);
__CALL cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks,
                                                 int threads);

// Libraries
__CALL cudaLibraryLoadData(cudaLibrary_t* library, const void* image, cudaJitOption* options,
                           void** optionValues, unsigned optionCount,
                           cudaLibraryOption* libraryOptions, void** libraryOptionValues,
                           unsigned libraryOptionCount);
__CALL cudaLibraryLoadFromFile(cudaLibrary_t* library, const char* path, cudaJitOption* options,
                               void** optionValues, unsigned optionCount,
                               cudaLibraryOption* libraryOptions, void** libraryOptionValues,
                               unsigned libraryOptionCount);
__CALL cudaLibraryUnload(cudaLibrary_t library);
__CALL cudaLibraryGetKernel(cudaKernel_t* kernel, cudaLibrary_t library, const char* name);
__CALL cudaLibraryGetKernelCount(unsigned* count, cudaLibrary_t library);
__CALL cudaLibraryEnumerateKernels(cudaKernel_t* kernels, unsigned count, cudaLibrary_t library);
__CALL cudaLibraryGetGlobal(void** pointer, size_t* bytes, cudaLibrary_t library, const char* name);
__CALL cudaLibraryGetManaged(void** pointer, size_t* bytes, cudaLibrary_t library,
                             const char* name);
__CALL cudaGetKernel(cudaKernel_t* handle, const void* kernel);
__CALL cudaKernelSetAttributeForDevice(cudaKernel_t kernel, cudaFuncAttribute attribute, int value,
                                       int device);

// Stream capture
__CALL cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
__CALL cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                     const cudaGraphNode_t* after, const cudaGraphEdgeData* edges,
                                     size_t count, cudaStreamCaptureMode mode);
__CALL cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t* nodes,
                                           const cudaGraphEdgeData* edges, size_t count,
                                           unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
__CALL cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus* status);
__CALL cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus* status,
                                unsigned long long* id __LOCKSTEP_DEFAULT(0),
                                cudaGraph_t* graph __LOCKSTEP_DEFAULT(0),
                                const cudaGraphNode_t** last __LOCKSTEP_DEFAULT(0),
                                const cudaGraphEdgeData** edges __LOCKSTEP_DEFAULT(0),
                                size_t* count __LOCKSTEP_DEFAULT(0));
__CALL cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* mode);

// Graphs
__CALL cudaGraphCreate(cudaGraph_t* graph, unsigned flags);
__CALL cudaGraphClone(cudaGraph_t* clone, cudaGraph_t graph);
__CALL cudaGraphDestroy(cudaGraph_t graph);
__CALL cudaGraphAddEmptyNode(__NEW_NODE);
__CALL cudaGraphAddKernelNode(__NEW_NODE, const cudaKernelNodeParams* launch);
__CALL cudaGraphAddMemcpyNode(__NEW_NODE, const cudaMemcpy3DParms* copy);
__CALL cudaGraphAddMemcpyNode1D(__NEW_NODE, void* to, const void* from, size_t bytes,
                                cudaMemcpyKind kind);
__CALL cudaGraphAddMemsetNode(__NEW_NODE, const cudaMemsetParams* fill);
__CALL cudaGraphAddHostNode(__NEW_NODE, const cudaHostNodeParams* call);
__CALL cudaGraphAddChildGraphNode(__NEW_NODE, cudaGraph_t child);
__CALL cudaGraphAddEventRecordNode(__NEW_NODE, cudaEvent_t event);
__CALL cudaGraphAddEventWaitNode(__NEW_NODE, cudaEvent_t event);
__CALL cudaGraphAddMemAllocNode(__NEW_NODE, cudaMemAllocNodeParams* allocation);
__CALL cudaGraphAddMemFreeNode(__NEW_NODE, void* pointer);
__CALL cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                size_t count);
__CALL cudaGraphGetNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
__CALL cudaGraphGetRootNodes(cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count);
__CALL cudaGraphNodeGetType(cudaGraphNode_t node, cudaGraphNodeType* type);
__CALL cudaGraphKernelNodeSetParams(cudaGraphNode_t node, const cudaKernelNodeParams* launch);
__CALL cudaGraphInstantiate(cudaGraphExec_t* executable, cudaGraph_t graph,
                            unsigned long long flags __LOCKSTEP_DEFAULT(0));
__CALL cudaGraphInstantiateWithFlags(cudaGraphExec_t* executable, cudaGraph_t graph,
                                     unsigned long long flags __LOCKSTEP_DEFAULT(0));
__CALL cudaGraphExecKernelNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                        const cudaKernelNodeParams* launch);
__CALL cudaGraphMemcpyNodeSetParams(cudaGraphNode_t node, const cudaMemcpy3DParms* copy);
__CALL cudaGraphMemsetNodeSetParams(cudaGraphNode_t node, const cudaMemsetParams* fill);
__CALL cudaGraphHostNodeSetParams(cudaGraphNode_t node, const cudaHostNodeParams* call);
__CALL cudaGraphExecMemcpyNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                        const cudaMemcpy3DParms* copy);
__CALL cudaGraphExecMemcpyNodeSetParams1D(cudaGraphExec_t executable, cudaGraphNode_t node,
                                          void* to, const void* from, size_t bytes,
                                          cudaMemcpyKind kind);
__CALL cudaGraphExecMemsetNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                        const cudaMemsetParams* fill);
__CALL cudaGraphExecHostNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                      const cudaHostNodeParams* call);
__CALL cudaGraphExecUpdate(cudaGraphExec_t executable, cudaGraph_t graph,
                           cudaGraphExecUpdateResultInfo* result);
__CALL cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph, const cudaGraphNode_t* after,
                        const cudaGraphEdgeData* edges, size_t count,
                        cudaGraphNodeParams* parameters);
__CALL cudaGraphNodeSetParams(cudaGraphNode_t node, cudaGraphNodeParams* parameters);
__CALL cudaGraphExecNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                  cudaGraphNodeParams* parameters);
__CALL cudaGraphDestroyNode(cudaGraphNode_t node);
__CALL cudaGraphRemoveDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                   const cudaGraphNode_t* to, const cudaGraphEdgeData* edges,
                                   size_t count);
__CALL cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from, cudaGraphNode_t* to,
                         cudaGraphEdgeData* edges, size_t* count);
__CALL cudaGraphNodeGetDependencies(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                    cudaGraphEdgeData* edges, size_t* count);
__CALL cudaGraphNodeGetDependentNodes(cudaGraphNode_t node, cudaGraphNode_t* nodes,
                                      cudaGraphEdgeData* edges, size_t* count);
__CALL cudaGraphNodeFindInClone(cudaGraphNode_t* node, cudaGraphNode_t original, cudaGraph_t clone);
__CALL cudaGraphDebugDotPrint(cudaGraph_t graph, const char* path, unsigned flags);
__CALL cudaGraphKernelNodeGetParams(cudaGraphNode_t node, cudaKernelNodeParams* launch);
__CALL cudaGraphMemcpyNodeGetParams(cudaGraphNode_t node, cudaMemcpy3DParms* copy);
__CALL cudaGraphMemsetNodeGetParams(cudaGraphNode_t node, cudaMemsetParams* fill);
__CALL cudaGraphHostNodeGetParams(cudaGraphNode_t node, cudaHostNodeParams* call);
__CALL cudaGraphMemAllocNodeGetParams(cudaGraphNode_t node, cudaMemAllocNodeParams* allocation);
__CALL cudaGraphChildGraphNodeGetGraph(cudaGraphNode_t node, cudaGraph_t* child);
__CALL cudaGraphEventRecordNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event);
__CALL cudaGraphEventWaitNodeGetEvent(cudaGraphNode_t node, cudaEvent_t* event);
__CALL cudaGraphEventRecordNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
__CALL cudaGraphEventWaitNodeSetEvent(cudaGraphNode_t node, cudaEvent_t event);
__CALL cudaGraphExecEventRecordNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                            cudaEvent_t event);
__CALL cudaGraphExecEventWaitNodeSetEvent(cudaGraphExec_t executable, cudaGraphNode_t node,
                                          cudaEvent_t event);
__CALL cudaGraphExecChildGraphNodeSetParams(cudaGraphExec_t executable, cudaGraphNode_t node,
                                            cudaGraph_t child);
__CALL cudaGraphNodeSetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned enabled);
__CALL cudaGraphNodeGetEnabled(cudaGraphExec_t executable, cudaGraphNode_t node, unsigned* enabled);
__CALL cudaGraphInstantiateWithParams(cudaGraphExec_t* executable, cudaGraph_t graph,
                                      cudaGraphInstantiateParams* parameters);
__CALL cudaDeviceGetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value);
__CALL cudaDeviceSetGraphMemAttribute(int device, cudaGraphMemAttributeType attribute, void* value);
__CALL cudaGraphMemFreeNodeGetParams(cudaGraphNode_t node, void* pointer);
__CALL cudaGraphMemcpyNodeSetParams1D(cudaGraphNode_t node, void* to, const void* from,
                                      size_t bytes, cudaMemcpyKind kind);
__CALL cudaGraphAddMemcpyNodeToSymbol(__NEW_NODE, const void* symbol, const void* from,
                                      size_t bytes, size_t offset, cudaMemcpyKind kind);
__CALL cudaGraphAddMemcpyNodeFromSymbol(__NEW_NODE, void* to, const void* symbol, size_t bytes,
                                        size_t offset, cudaMemcpyKind kind);
__CALL cudaGraphMemcpyNodeSetParamsToSymbol(cudaGraphNode_t node, const void* symbol,
                                            const void* from, size_t bytes, size_t offset,
                                            cudaMemcpyKind kind);
__CALL cudaGraphMemcpyNodeSetParamsFromSymbol(cudaGraphNode_t node, void* to, const void* symbol,
                                              size_t bytes, size_t offset, cudaMemcpyKind kind);
__CALL cudaGraphExecMemcpyNodeSetParamsToSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                const void* symbol, const void* from, size_t bytes,
                                                size_t offset, cudaMemcpyKind kind);
__CALL cudaGraphExecMemcpyNodeSetParamsFromSymbol(cudaGraphExec_t executable, cudaGraphNode_t node,
                                                  void* to, const void* symbol, size_t bytes,
                                                  size_t offset, cudaMemcpyKind kind);
__CALL cudaGraphUpload(cudaGraphExec_t executable, cudaStream_t stream);
__CALL cudaGraphLaunch(cudaGraphExec_t executable, cudaStream_t stream);
__CALL cudaGraphExecDestroy(cudaGraphExec_t executable);
__CALL cudaDeviceGraphMemTrim(int device);
__CALL cudaGraphExecGetFlags(cudaGraphExec_t executable, unsigned long long* flags);
__CALL cudaGraphKernelNodeGetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                       cudaKernelNodeAttrValue* value);
__CALL cudaGraphKernelNodeSetAttribute(cudaGraphNode_t node, cudaKernelNodeAttrID attribute,
                                       const cudaKernelNodeAttrValue* value);
__CALL cudaGraphKernelNodeCopyAttributes(cudaGraphNode_t to, cudaGraphNode_t from);
__CALL cudaGraphConditionalHandleCreate(cudaGraphConditionalHandle* handle, cudaGraph_t graph,
                                        unsigned defaultValue __LOCKSTEP_DEFAULT(0),
                                        unsigned flags __LOCKSTEP_DEFAULT(0));

// User objects
__CALL cudaUserObjectCreate(cudaUserObject_t* object, void* data, cudaHostFn_t destroy,
                            unsigned count, unsigned flags);
__CALL cudaUserObjectRetain(cudaUserObject_t object, unsigned count __LOCKSTEP_DEFAULT(1));
__CALL cudaUserObjectRelease(cudaUserObject_t object, unsigned count __LOCKSTEP_DEFAULT(1));
__CALL cudaGraphRetainUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                 unsigned count __LOCKSTEP_DEFAULT(1),
                                 unsigned flags __LOCKSTEP_DEFAULT(0));
__CALL cudaGraphReleaseUserObject(cudaGraph_t graph, cudaUserObject_t object,
                                  unsigned count __LOCKSTEP_DEFAULT(1));

#ifdef __cplusplus
}
#endif

#undef __CALL
#undef __STREAM
#undef __NEW_NODE

#endif
