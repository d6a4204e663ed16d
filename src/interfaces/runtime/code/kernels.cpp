// Launches, and a kernel's attributes.
#include <limits>

#include "interfaces/runtime/code/registry.h"
#include "interfaces/runtime/descriptions.h"

namespace lockstep::runtime {
namespace {

unsigned narrowed(size_t sharedBytes) {
  require(sharedBytes <= std::numeric_limits<unsigned>::max());
  return sharedBytes;
}

/// Where the driver only says that a value is invalid, programs expect to hear that the shape is.
cudaError_t launchResult(CUresult result, dim3 grid, dim3 block) {
  const auto fits = [](unsigned extent, unsigned limit) { return extent != 0 && extent <= limit; };
  const bool possible = fits(grid.x, 0x7fffffff) && fits(grid.y, 65535) && fits(grid.z, 65535) &&
                        fits(block.x, 1024) && fits(block.y, 1024) && fits(block.z, 64) &&
                        block.x * block.y * block.z <= 1024;
  // Only AMD's GPUs refuse this.
  const bool isHuge = uint64_t{grid.x} * block.x > UINT32_MAX;
  if (result == CUDA_ERROR_INVALID_VALUE && (!possible || isHuge))
    return cudaErrorInvalidConfiguration;
  return static_cast<cudaError_t>(result);
}

CUlaunchConfig forDriver(const cudaLaunchConfig_t& config) {
  const dim3 grid = config.gridDim;
  const dim3 block = config.blockDim;
  return {grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          narrowed(config.dynamicSmemBytes),
          config.stream,
          twin<CUlaunchAttribute>(config.attrs),
          config.numAttrs};
}

}  // namespace

CUDA_KERNEL_NODE_PARAMS describeLaunch(const cudaKernelNodeParams& launch) {
  const dim3 grid = launch.gridDim;
  const dim3 block = launch.blockDim;
  return {registry().function(launch.func),
          grid.x,
          grid.y,
          grid.z,
          block.x,
          block.y,
          block.z,
          launch.sharedMemBytes,
          launch.kernelParams,
          launch.extra,
          nullptr,
          nullptr};
}

extern "C" {

cudaError_t cudaLaunchKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                             size_t sharedBytes, cudaStream_t stream) {
  return guardedWork(RefusalKind::Launch, [&] {
    registry().refreshReferences();
    CUfunction function = registry().function(kernel);
    const CUresult result =
        driver().cuLaunchKernel(function, grid.x, grid.y, grid.z, block.x, block.y, block.z,
                                narrowed(sharedBytes), stream, arguments, nullptr);
    return launchResult(result, grid, block);
  });
}

cudaError_t cudaLaunchCooperativeKernel(const void* kernel, dim3 grid, dim3 block, void** arguments,
                                        size_t sharedBytes, cudaStream_t stream) {
  return guardedWork(RefusalKind::Launch, [&] {
    registry().refreshReferences();
    CUfunction function = registry().function(kernel);
    const CUresult result =
        driver().cuLaunchCooperativeKernel(function, grid.x, grid.y, grid.z, block.x, block.y,
                                           block.z, narrowed(sharedBytes), stream, arguments);
    return launchResult(result, grid, block);
  });
}

cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* kernel,
                                void** arguments) {
  return guardedWork(RefusalKind::Launch, [&] {
    registry().refreshReferences();
    const CUlaunchConfig same = forDriver(deref(config));
    return launchResult(
        driver().cuLaunchKernelEx(&same, registry().function(kernel), arguments, nullptr),
        config->gridDim, config->blockDim);
  });
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* kernel) {
  return guarded([&] {
    CUfunction function = registry().function(kernel);
    const auto ask = [&](CUfunction_attribute attribute) {
      int value = 0;
      check(driver().cuFuncGetAttribute(&value, attribute, function));
      return value;
    };
    cudaFuncAttributes& result = deref(attributes) = {};
    result.sharedSizeBytes = ask(CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
    result.constSizeBytes = ask(CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES);
    result.localSizeBytes = ask(CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES);
    result.maxThreadsPerBlock = ask(CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK);
    result.numRegs = ask(CU_FUNC_ATTRIBUTE_NUM_REGS);
    result.ptxVersion = ask(CU_FUNC_ATTRIBUTE_PTX_VERSION);
    result.binaryVersion = ask(CU_FUNC_ATTRIBUTE_BINARY_VERSION);
    result.cacheModeCA = ask(CU_FUNC_ATTRIBUTE_CACHE_MODE_CA);
    result.maxDynamicSharedSizeBytes = ask(CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES);
    result.preferredShmemCarveout = ask(CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT);
    result.clusterDimMustBeSet = ask(CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET);
    result.requiredClusterWidth = ask(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH);
    result.requiredClusterHeight = ask(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT);
    result.requiredClusterDepth = ask(CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH);
    result.nonPortableClusterSizeAllowed = ask(CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED);
  });
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  return guarded([&] {
    return driver().cuFuncSetAttribute(registry().function(kernel),
                                       static_cast<CUfunction_attribute>(attribute), value);
  });
}

cudaError_t cudaFuncSetCacheConfig(const void* kernel, cudaFuncCache preference) {
  return guarded([&] {
    return driver().cuFuncSetCacheConfig(registry().function(kernel),
                                         static_cast<CUfunc_cache>(preference));
  });
}

cudaError_t cudaFuncSetSharedMemConfig(const void* kernel, cudaSharedMemConfig config) {
  return guarded([&] {
    return driver().cuFuncSetSharedMemConfig(registry().function(kernel),
                                             static_cast<CUsharedconfig>(config));
  });
}

cudaError_t cudaFuncGetName(const char** name, const void* kernel) {
  return guarded([&] { return driver().cuFuncGetName(name, registry().function(kernel)); });
}

cudaError_t cudaFuncGetParamInfo(const void* kernel, size_t index, size_t* offset, size_t* bytes) {
  return guarded([&] {
    return driver().cuFuncGetParamInfo(registry().function(kernel), index, offset, bytes);
  });
}

cudaError_t cudaGetFuncBySymbol(cudaFunction_t* function, const void* kernel) {
  return guarded([&] { deref(function) = registry().function(kernel); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* kernel,
                                                          int threads, size_t sharedBytes) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, kernel, threads,
                                                                sharedBytes, cudaOccupancyDefault);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* kernel,
                                                                   int threads, size_t sharedBytes,
                                                                   unsigned flags) {
  return guarded([&] {
    return driver().cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
        blocks, registry().function(kernel), threads, sharedBytes, flags);
  });
}

cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, const void* kernel, int blocks,
                                                      int threads) {
  return guarded([&] {
    return driver().cuOccupancyAvailableDynamicSMemPerBlock(bytes, registry().function(kernel),
                                                            blocks, threads);
  });
}

cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* kernel,
                                           const cudaLaunchConfig_t* config) {
  return guarded([&] {
    const CUlaunchConfig same = forDriver(deref(config));
    return driver().cuOccupancyMaxActiveClusters(clusters, registry().function(kernel), &same);
  });
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* kernel,
                                                 const cudaLaunchConfig_t* config) {
  return guarded([&] {
    const CUlaunchConfig same = forDriver(deref(config));
    return driver().cuOccupancyMaxPotentialClusterSize(blocks, registry().function(kernel), &same);
  });
}

}  // extern "C"
}  // namespace lockstep::runtime
