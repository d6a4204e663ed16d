#pragma once

#include "interfaces/runtime/runtime.h"

namespace lockstep::runtime {

template <class Properties, class Ask>
void describeTextureLimits(Properties& properties, Ask ask) {
  properties.maxTexture1D = ask(cudaDevAttrMaxTexture1DWidth);
  properties.maxTexture2D[0] = ask(cudaDevAttrMaxTexture2DWidth);
  properties.maxTexture2D[1] = ask(cudaDevAttrMaxTexture2DHeight);
  properties.maxTexture3D[0] = ask(cudaDevAttrMaxTexture3DWidth);
  properties.maxTexture3D[1] = ask(cudaDevAttrMaxTexture3DHeight);
  properties.maxTexture3D[2] = ask(cudaDevAttrMaxTexture3DDepth);
  properties.maxTexture3DAlt[0] = ask(cudaDevAttrMaxTexture3DWidthAlt);
  properties.maxTexture3DAlt[1] = ask(cudaDevAttrMaxTexture3DHeightAlt);
  properties.maxTexture3DAlt[2] = ask(cudaDevAttrMaxTexture3DDepthAlt);
  properties.maxTexture1DLayered[0] = ask(cudaDevAttrMaxTexture1DLayeredWidth);
  properties.maxTexture1DLayered[1] = ask(cudaDevAttrMaxTexture1DLayeredLayers);
  properties.maxTexture2DLayered[0] = ask(cudaDevAttrMaxTexture2DLayeredWidth);
  properties.maxTexture2DLayered[1] = ask(cudaDevAttrMaxTexture2DLayeredHeight);
  properties.maxTexture2DLayered[2] = ask(cudaDevAttrMaxTexture2DLayeredLayers);
  properties.maxTextureCubemap = ask(cudaDevAttrMaxTextureCubemapWidth);
  properties.maxTextureCubemapLayered[0] = ask(cudaDevAttrMaxTextureCubemapLayeredWidth);
  properties.maxTextureCubemapLayered[1] = ask(cudaDevAttrMaxTextureCubemapLayeredLayers);
  properties.maxSurface1D = ask(cudaDevAttrMaxSurface1DWidth);
  properties.maxSurface2D[0] = ask(cudaDevAttrMaxSurface2DWidth);
  properties.maxSurface2D[1] = ask(cudaDevAttrMaxSurface2DHeight);
  properties.maxSurface3D[0] = ask(cudaDevAttrMaxSurface3DWidth);
  properties.maxSurface3D[1] = ask(cudaDevAttrMaxSurface3DHeight);
  properties.maxSurface3D[2] = ask(cudaDevAttrMaxSurface3DDepth);
  properties.maxSurface1DLayered[0] = ask(cudaDevAttrMaxSurface1DLayeredWidth);
  properties.maxSurface1DLayered[1] = ask(cudaDevAttrMaxSurface1DLayeredLayers);
  properties.maxSurface2DLayered[0] = ask(cudaDevAttrMaxSurface2DLayeredWidth);
  properties.maxSurface2DLayered[1] = ask(cudaDevAttrMaxSurface2DLayeredHeight);
  properties.maxSurface2DLayered[2] = ask(cudaDevAttrMaxSurface2DLayeredLayers);
  properties.maxSurfaceCubemap = ask(cudaDevAttrMaxSurfaceCubemapWidth);
  properties.maxSurfaceCubemapLayered[0] = ask(cudaDevAttrMaxSurfaceCubemapLayeredWidth);
  properties.maxSurfaceCubemapLayered[1] = ask(cudaDevAttrMaxSurfaceCubemapLayeredLayers);
  properties.maxTexture1DLinear = ask(cudaDevAttrMaxTexture1DLinearWidth);
  properties.maxTexture1DMipmap = ask(cudaDevAttrMaxTexture1DMipmappedWidth);
  properties.maxTexture2DLinear[0] = ask(cudaDevAttrMaxTexture2DLinearWidth);
  properties.maxTexture2DLinear[1] = ask(cudaDevAttrMaxTexture2DLinearHeight);
  properties.maxTexture2DLinear[2] = ask(cudaDevAttrMaxTexture2DLinearPitch);
  properties.maxTexture2DMipmap[0] = ask(cudaDevAttrMaxTexture2DMipmappedWidth);
  properties.maxTexture2DMipmap[1] = ask(cudaDevAttrMaxTexture2DMipmappedHeight);
  properties.maxTexture2DGather[0] = ask(cudaDevAttrMaxTexture2DGatherWidth);
  properties.maxTexture2DGather[1] = ask(cudaDevAttrMaxTexture2DGatherHeight);
}

/// Fills in any version of cudaDeviceProp, or HIP's. What concerns features that this runtime
/// lacks, such as interoperation, stays 0.
template <class Properties>
void describeDevice(Properties& properties, int device) {
  const DriverFunctions& functions = driver();
  properties = {};
  check(functions.cuDeviceGetName(properties.name, sizeof properties.name, device));
  check(functions.cuDeviceGetUuid(&properties.uuid, device));
  check(functions.cuDeviceTotalMem(&properties.totalGlobalMem, device));

  const auto ask = [&](cudaDeviceAttr attribute) {
    int value = 0;
    check(
        functions.cuDeviceGetAttribute(&value, static_cast<CUdevice_attribute>(attribute), device));
    return value;
  };
  properties.sharedMemPerBlock = ask(cudaDevAttrMaxSharedMemoryPerBlock);
  properties.regsPerBlock = ask(cudaDevAttrMaxRegistersPerBlock);
  properties.warpSize = ask(cudaDevAttrWarpSize);
  properties.memPitch = ask(cudaDevAttrMaxPitch);
  properties.maxThreadsPerBlock = ask(cudaDevAttrMaxThreadsPerBlock);
  properties.maxThreadsDim[0] = ask(cudaDevAttrMaxBlockDimX);
  properties.maxThreadsDim[1] = ask(cudaDevAttrMaxBlockDimY);
  properties.maxThreadsDim[2] = ask(cudaDevAttrMaxBlockDimZ);
  properties.maxGridSize[0] = ask(cudaDevAttrMaxGridDimX);
  properties.maxGridSize[1] = ask(cudaDevAttrMaxGridDimY);
  properties.maxGridSize[2] = ask(cudaDevAttrMaxGridDimZ);
  properties.totalConstMem = ask(cudaDevAttrTotalConstantMemory);
  properties.major = ask(cudaDevAttrComputeCapabilityMajor);
  properties.minor = ask(cudaDevAttrComputeCapabilityMinor);
  properties.textureAlignment = ask(cudaDevAttrTextureAlignment);
  properties.texturePitchAlignment = ask(cudaDevAttrTexturePitchAlignment);
  properties.surfaceAlignment = ask(cudaDevAttrSurfaceAlignment);
  properties.multiProcessorCount = ask(cudaDevAttrMultiProcessorCount);
  properties.integrated = ask(cudaDevAttrIntegrated);
  properties.canMapHostMemory = ask(cudaDevAttrCanMapHostMemory);
  properties.concurrentKernels = ask(cudaDevAttrConcurrentKernels);
  properties.ECCEnabled = ask(cudaDevAttrEccEnabled);
  properties.pciBusID = ask(cudaDevAttrPciBusId);
  properties.pciDeviceID = ask(cudaDevAttrPciDeviceId);
  properties.pciDomainID = ask(cudaDevAttrPciDomainId);
  properties.tccDriver = ask(cudaDevAttrTccDriver);
  properties.asyncEngineCount = ask(cudaDevAttrAsyncEngineCount);
  properties.unifiedAddressing = ask(cudaDevAttrUnifiedAddressing);
  properties.memoryBusWidth = ask(cudaDevAttrGlobalMemoryBusWidth);
  properties.l2CacheSize = ask(cudaDevAttrL2CacheSize);
  properties.persistingL2CacheMaxSize = ask(cudaDevAttrMaxPersistingL2CacheSize);
  properties.maxThreadsPerMultiProcessor = ask(cudaDevAttrMaxThreadsPerMultiProcessor);
  properties.streamPrioritiesSupported = ask(cudaDevAttrStreamPrioritiesSupported);
  properties.globalL1CacheSupported = ask(cudaDevAttrGlobalL1CacheSupported);
  properties.localL1CacheSupported = ask(cudaDevAttrLocalL1CacheSupported);
  properties.sharedMemPerMultiprocessor = ask(cudaDevAttrMaxSharedMemoryPerMultiprocessor);
  properties.regsPerMultiprocessor = ask(cudaDevAttrMaxRegistersPerMultiprocessor);
  properties.managedMemory = ask(cudaDevAttrManagedMemory);
  properties.isMultiGpuBoard = ask(cudaDevAttrIsMultiGpuBoard);
  properties.multiGpuBoardGroupID = ask(cudaDevAttrMultiGpuBoardGroupID);
  properties.hostNativeAtomicSupported = ask(cudaDevAttrHostNativeAtomicSupported);
  properties.pageableMemoryAccess = ask(cudaDevAttrPageableMemoryAccess);
  properties.concurrentManagedAccess = ask(cudaDevAttrConcurrentManagedAccess);
  properties.computePreemptionSupported = ask(cudaDevAttrComputePreemptionSupported);
  properties.canUseHostPointerForRegisteredMem = ask(cudaDevAttrCanUseHostPointerForRegisteredMem);
  properties.cooperativeLaunch = ask(cudaDevAttrCooperativeLaunch);
  properties.sharedMemPerBlockOptin = ask(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  properties.pageableMemoryAccessUsesHostPageTables =
      ask(cudaDevAttrPageableMemoryAccessUsesHostPageTables);
  properties.directManagedMemAccessFromHost = ask(cudaDevAttrDirectManagedMemAccessFromHost);
  properties.maxBlocksPerMultiProcessor = ask(cudaDevAttrMaxBlocksPerMultiprocessor);
  properties.accessPolicyMaxWindowSize = ask(cudaDevAttrMaxAccessPolicyWindowSize);
  properties.reservedSharedMemPerBlock = ask(cudaDevAttrReservedSharedMemoryPerBlock);
  properties.hostRegisterSupported = ask(cudaDevAttrHostRegisterSupported);
  properties.hostRegisterReadOnlySupported = ask(cudaDevAttrHostRegisterReadOnlySupported);
  properties.memoryPoolsSupported = ask(cudaDevAttrMemoryPoolsSupported);
  properties.clusterLaunch = ask(cudaDevAttrClusterLaunch);
  properties.clockRate = ask(cudaDevAttrClockRate);
  properties.memoryClockRate = ask(cudaDevAttrMemoryClockRate);
  properties.computeMode = ask(cudaDevAttrComputeMode);
  properties.deviceOverlap = ask(cudaDevAttrGpuOverlap);
  properties.kernelExecTimeoutEnabled = ask(cudaDevAttrKernelExecTimeout);
  properties.singleToDoublePrecisionPerfRatio = ask(cudaDevAttrSingleToDoublePrecisionPerfRatio);
  describeTextureLimits(properties, ask);
}

}  // namespace lockstep::runtime
