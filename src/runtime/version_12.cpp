// The entry points whose interface differs between the runtimes of CUDA 12 and 13: those of 12.

// The headers declare the functions of CUDA 13 under these names.
#define cudaGraphAddDependencies cudaGraphAddDependencies13
#define cudaGraphRemoveDependencies cudaGraphRemoveDependencies13
#define cudaGraphGetEdges cudaGraphGetEdges13
#define cudaGraphNodeGetDependencies cudaGraphNodeGetDependencies13
#define cudaGraphNodeGetDependentNodes cudaGraphNodeGetDependentNodes13
#define cudaStreamUpdateCaptureDependencies cudaStreamUpdateCaptureDependencies13
#define cudaGraphAddNode cudaGraphAddNode13
#define cudaMemAdvise cudaMemAdvise13
#define cudaMemPrefetchAsync cudaMemPrefetchAsync13
#include <cuda_runtime_api.h>
#undef cudaGraphAddDependencies
#undef cudaGraphRemoveDependencies
#undef cudaGraphGetEdges
#undef cudaGraphNodeGetDependencies
#undef cudaGraphNodeGetDependentNodes
#undef cudaStreamUpdateCaptureDependencies
#undef cudaGraphAddNode
#undef cudaMemAdvise
#undef cudaMemPrefetchAsync

#include "runtime/descriptions.h"
#include "runtime/device_properties.h"
#include "runtime/per_thread.h"
#include "runtime/unsupported.h"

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

CUmemLocation locationOf(int device) {
  return {device == cudaCpuDeviceId ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE,
          device};
}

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
  return forward(&Driver::cuStreamGetCaptureInfo, stream, twin<CUstreamCaptureStatus>(status),
                 twin<cuuint64_t>(id), graph, last, nullptr, count);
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
  return addNode(node, graph, after, nullptr, count, parameters);
}

}  // extern "C"

PER_THREAD(cudaMemPrefetchAsync, _ptsz)
PER_THREAD(cudaStreamUpdateCaptureDependencies, _ptsz)
PER_THREAD(cudaStreamGetCaptureInfo_v2, _ptsz)

}  // namespace lockstep::runtime

#include "runtime/unsupported_12.inc"
