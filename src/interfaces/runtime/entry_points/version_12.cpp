// The entry points whose interface differs between the runtimes of CUDA 12 and 13: those of 12.

// What CUDA 12 calls the forms that the headers declare.
#define cudaGraphAddDependencies cudaGraphAddDependencies_v2
#define cudaGraphRemoveDependencies cudaGraphRemoveDependencies_v2
#define cudaGraphGetEdges cudaGraphGetEdges_v2
#define cudaGraphNodeGetDependencies cudaGraphNodeGetDependencies_v2
#define cudaGraphNodeGetDependentNodes cudaGraphNodeGetDependentNodes_v2
#define cudaStreamUpdateCaptureDependencies cudaStreamUpdateCaptureDependencies_v2
#define cudaGraphAddNode cudaGraphAddNode_v2
#define cudaMemAdvise cudaMemAdvise_v2
#define cudaMemPrefetchAsync cudaMemPrefetchAsync_v2
#define cudaStreamGetCaptureInfo cudaStreamGetCaptureInfo_v3
#define cudaMemcpyBatchAsync unexportedMemcpyBatchAsync
#define cudaMemcpy3DBatchAsync unexportedMemcpy3DBatchAsync
#include "interfaces/runtime/entry_points/revised.inc"
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamUpdateCaptureDependencies
#undef cudaGraphAddNode
#undef cudaMemAdvise
#undef cudaMemPrefetchAsync
#undef cudaStreamGetCaptureInfo
#undef cudaMemcpyBatchAsync
#undef cudaMemcpy3DBatchAsync

#include "interfaces/runtime/device_properties.h"
#include "interfaces/runtime/entry_points/per_thread.h"
#include "interfaces/runtime/entry_points/unsupported.h"

namespace lockstep::runtime {
namespace {

struct DeviceProperties12 {
  char name[256];
  cudaUUID_t uuid;
  char luid[8];
  unsigned luidDeviceNodeMask;
  size_t totalGlobalMem, sharedMemPerBlock;
  int regsPerBlock, warpSize;
  size_t memPitch;
  int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
  size_t totalConstMem;
  int major, minor;
  size_t textureAlignment, texturePitchAlignment;
  int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory,
      computeMode;
  int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture2D[2], maxTexture2DMipmap[2],
      maxTexture2DLinear[3], maxTexture2DGather[2], maxTexture3D[3], maxTexture3DAlt[3],
      maxTextureCubemap, maxTexture1DLayered[2], maxTexture2DLayered[3],
      maxTextureCubemapLayered[2];
  int maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2],
      maxSurface2DLayered[3], maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
  size_t surfaceAlignment;
  int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver,
      asyncEngineCount, unifiedAddressing, memoryClockRate, memoryBusWidth, l2CacheSize,
      persistingL2CacheMaxSize, maxThreadsPerMultiProcessor, streamPrioritiesSupported,
      globalL1CacheSupported, localL1CacheSupported;
  size_t sharedMemPerMultiprocessor;
  int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID,
      hostNativeAtomicSupported, singleToDoublePrecisionPerfRatio, pageableMemoryAccess,
      concurrentManagedAccess, computePreemptionSupported, canUseHostPointerForRegisteredMem,
      cooperativeLaunch, cooperativeMultiDeviceLaunch;
  size_t sharedMemPerBlockOptin;
  int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost,
      maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
  size_t reservedSharedMemPerBlock;
  int hostRegisterSupported, sparseCudaArraySupported, hostRegisterReadOnlySupported,
      timelineSemaphoreInteropSupported, memoryPoolsSupported;
  int interoperation[6], clusterLaunch, unifiedFunctionPointers, reserved[63];
};

static_assert(sizeof(DeviceProperties12) == 1032);

}  // namespace

extern "C" {

cudaError_t cudaRuntimeGetVersion(int* version) {
  return guarded([&] { deref(version) = 12090; });
}

__LOCKSTEP_API cudaError_t cudaGetDeviceProperties_v2(void* properties, int device) {
  return guarded(
      [&] { describeDevice(deref(static_cast<DeviceProperties12*>(properties)), device); });
}

__LOCKSTEP_API cudaError_t cudaEventElapsedTime_v2(float* milliseconds, cudaEvent_t start,
                                                   cudaEvent_t end) {
  return cudaEventElapsedTime(milliseconds, start, end);
}

__LOCKSTEP_API cudaError_t cudaMemPrefetchAsync(const void* pointer, size_t bytes, int device,
                                                cudaStream_t stream) {
  return forward(&Driver::cuMemPrefetchAsync, addressOf(pointer), bytes, locationOf(device), 0,
                 stream);
}

__LOCKSTEP_API cudaError_t cudaMemAdvise(const void* pointer, size_t bytes, cudaMemoryAdvise advice,
                                         int device) {
  return forward(&Driver::cuMemAdvise, addressOf(pointer), bytes, static_cast<CUmem_advise>(advice),
                 locationOf(device));
}

__LOCKSTEP_API cudaError_t cudaGraphAddDependencies(cudaGraph_t graph, const cudaGraphNode_t* from,
                                                    const cudaGraphNode_t* to, size_t count) {
  return forward(&Driver::cuGraphAddDependencies, graph, from, to, nullptr, count);
}

__LOCKSTEP_API cudaError_t cudaStreamGetCaptureInfo_v2(cudaStream_t stream,
                                                       cudaStreamCaptureStatus* status,
                                                       unsigned long long* id, cudaGraph_t* graph,
                                                       const cudaGraphNode_t** last,
                                                       size_t* count) {
  return cudaStreamGetCaptureInfo_v3(stream, status, id, graph, last, nullptr, count);
}

__LOCKSTEP_API cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream,
                                                    cudaStreamCaptureStatus* status,
                                                    unsigned long long* id) {
  return cudaStreamGetCaptureInfo_v2(stream, status, id, nullptr, nullptr, nullptr);
}

// SIZE_MAX says that no one copy is blamed for an error.

__LOCKSTEP_API cudaError_t cudaMemcpyBatchAsync(void** to, void** from, size_t* bytes, size_t count,
                                                cudaMemcpyAttributes* attributes, size_t* firstUses,
                                                size_t attributeCount, size_t* failed,
                                                cudaStream_t stream) {
  storeIfWanted(failed, SIZE_MAX);
  return unexportedMemcpyBatchAsync(to, from, bytes, count, attributes, firstUses, attributeCount,
                                    stream);
}

__LOCKSTEP_API cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* copies,
                                                  size_t* failed, unsigned long long flags,
                                                  cudaStream_t stream) {
  storeIfWanted(failed, SIZE_MAX);
  return unexportedMemcpy3DBatchAsync(count, copies, flags, stream);
}

__LOCKSTEP_API cudaError_t cudaGraphRemoveDependencies(cudaGraph_t graph,
                                                       const cudaGraphNode_t* from,
                                                       const cudaGraphNode_t* to, size_t count) {
  return forward(&Driver::cuGraphRemoveDependencies, graph, from, to, nullptr, count);
}

__LOCKSTEP_API cudaError_t cudaGraphGetEdges(cudaGraph_t graph, cudaGraphNode_t* from,
                                             cudaGraphNode_t* to, size_t* count) {
  return forward(&Driver::cuGraphGetEdges, graph, from, to, nullptr, count);
}

__LOCKSTEP_API cudaError_t cudaGraphNodeGetDependencies(cudaGraphNode_t node,
                                                        cudaGraphNode_t* nodes, size_t* count) {
  return forward(&Driver::cuGraphNodeGetDependencies, node, nodes, nullptr, count);
}

__LOCKSTEP_API cudaError_t cudaGraphNodeGetDependentNodes(cudaGraphNode_t node,
                                                          cudaGraphNode_t* nodes, size_t* count) {
  return forward(&Driver::cuGraphNodeGetDependentNodes, node, nodes, nullptr, count);
}

__LOCKSTEP_API cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream,
                                                               cudaGraphNode_t* nodes, size_t count,
                                                               unsigned flags) {
  return forward(&Driver::cuStreamUpdateCaptureDependencies, stream, nodes, nullptr, count, flags);
}

__LOCKSTEP_API cudaError_t cudaGraphAddNode(cudaGraphNode_t* node, cudaGraph_t graph,
                                            const cudaGraphNode_t* after, size_t count,
                                            cudaGraphNodeParams* parameters) {
  return cudaGraphAddNode_v2(node, graph, after, nullptr, count, parameters);
}

}  // extern "C"

PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo_v3, _ptsz)
PER_THREAD(cudaMemPrefetchAsync_v2, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies_v2, _ptsz)
PER_THREAD(cudaMemcpyBatchAsync, _ptsz)
PER_THREAD(cudaMemcpy3DBatchAsync, _ptsz)

}  // namespace lockstep::runtime

#include "interfaces/runtime/entry_points/unsupported_12.inc"
