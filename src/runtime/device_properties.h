#pragma once

#include "runtime/runtime.h"

namespace lockstep::runtime {

/// Fills in either version of cudaDeviceProp. What concerns features that this runtime lacks, such
/// as textures and interoperation, stays 0.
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
}

}  // namespace lockstep::runtime
