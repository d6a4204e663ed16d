// A kernel's attributes and occupancy.
#include <algorithm>

#include "interfaces/driver/code/launches.h"
#include "interfaces/driver/code/modules.h"
#include "target/residency.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::driver {
namespace {

CUfunction asFunction(CUkernel kernel) { return reinterpret_cast<CUfunction>(kernel); }

/// 80 for code that was compiled for sm_80.
uint32_t architectureOf(const device::LoadedModule& module) {
  const std::string_view name = module.contents().target();
  const Target* target = findTarget(name);
  return target != nullptr ? target->number() : architectureNumberOf(name);
}

/// A kernel can reach all of its module's constants.
uint64_t constantBytesOf(const device::LoadedModule& module) {
  // A code object's read-only segment holds its code too.
  if (!module.contents().target().starts_with("sm_")) return 0;
  uint64_t bytes = 0;
  for (const ir::Segment& segment : module.contents().segments())
    bytes += segment.writable ? 0 : segment.size;
  return bytes;
}

int attributeOf(const device::Function& function, CUfunction_attribute attribute, CUdevice gpu) {
  const ir::KernelInfo& info = function.info();
  const Target& target = function.module().device().target();
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
      return function.largestBlock();
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES:
      return function.staticSharedBytes();
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES:
      return constantBytesOf(function.module());
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES:
      return info.localBytes;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
      return function.registers();
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
      return architectureOf(function.module());
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION:
      return target.major * 10 + target.minor;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return function.dynamicSharedLimit(gpu);
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      return function.carveout;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SIZE_MUST_BE_SET:
      return info.needsCluster;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH: {
      const unsigned axis = attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH;
      return info.requiredCluster ? (*info.requiredCluster)[axis]
                                  : function.askedCluster[axis].load();
    }
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
      return function.allowsLargeClusters;
    default:
      require(attribute < CU_FUNC_ATTRIBUTE_MAX);
      return 0;
  }
}

void setAttribute(device::Function& function, CUfunction_attribute attribute, int value,
                  CUdevice gpu) {
  switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
      return require(value >= 0 && function.setDynamicSharedLimit(value, gpu));
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
      require(value >= -1 && value <= 100);
      function.carveout = value;
      return;
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT:
    case CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH:
      require(value >= 0);
      require(!function.info().requiredCluster, CUDA_ERROR_NOT_PERMITTED);
      function.askedCluster[attribute - CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH] = value;
      return;
    case CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED:
      function.allowsLargeClusters = value != 0;
      return;
    case CU_FUNC_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE:
      return;
    default:
      throw ApiError{CUDA_ERROR_INVALID_VALUE};
  }
}

uint32_t residentBlocks(const device::Function& function, const CUlaunchConfig& config) {
  const uint64_t threads = Dim3{config.blockDimX, config.blockDimY, config.blockDimZ}.volume();
  require(threads - 1 < device::kMaxThreadsPerBlock);
  return function.blocksPerProcessor(threads, config.sharedMemBytes, currentOrdinal()) *
         device::kProcessors;
}

}  // namespace

extern "C" {

CUresult cuFuncGetAttribute(int* value, CUfunction_attribute attribute, CUfunction function) {
  return guarded(
      [&] { deref(value) = attributeOf(*functionOf(function), attribute, currentOrdinal()); });
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute attribute, int value) {
  return guarded([&] { setAttribute(*functionOf(function), attribute, value, currentOrdinal()); });
}

CUresult cuFuncSetCacheConfig(CUfunction function, CUfunc_cache preference) {
  return guarded([&] {
    functionOf(function);
    require(preference <= CU_FUNC_CACHE_PREFER_EQUAL);
  });
}

CUresult cuFuncSetSharedMemConfig(CUfunction function, CUsharedconfig /*config*/) {
  return guarded([&] { functionOf(function); });
}

CUresult cuFuncGetName(const char** name, CUfunction function) {
  return guarded([&] {
    require(function != nullptr);
    deref(name) = functionOf(function)->info().name.c_str();
  });
}

CUresult cuFuncGetParamInfo(CUfunction function, size_t index, size_t* offset, size_t* bytes) {
  return guarded([&] {
    const std::vector<ir::Parameter>& parameters = functionOf(function)->info().parameters;
    require(index < parameters.size());
    deref(offset) = parameters[index].offset;
    storeIfWanted(bytes, parameters[index].size);
  });
}

CUresult cuFuncLoad(CUfunction function) {
  return guarded([&] { functionOf(function)->code(); });
}

CUresult cuKernelGetFunction(CUfunction* function, CUkernel kernel) {
  return guarded([&] {
    functionOf(asFunction(kernel));
    deref(function) = asFunction(kernel);
  });
}

CUresult cuKernelGetAttribute(int* value, CUfunction_attribute attribute, CUkernel kernel,
                              CUdevice device) {
  return guarded([&] {
    deref(value) = attributeOf(*functionOf(asFunction(kernel)), attribute, gpuOf(device).ordinal);
  });
}

CUresult cuKernelSetAttribute(CUfunction_attribute attribute, int value, CUkernel kernel,
                              CUdevice device) {
  return guarded([&] {
    setAttribute(*functionOf(asFunction(kernel)), attribute, value, gpuOf(device).ordinal);
  });
}

CUresult cuKernelSetCacheConfig(CUkernel kernel, CUfunc_cache preference, CUdevice device) {
  return guarded([&] {
    gpuOf(device);
    return cuFuncSetCacheConfig(asFunction(kernel), preference);
  });
}

CUresult cuKernelGetName(const char** name, CUkernel kernel) {
  return cuFuncGetName(name, asFunction(kernel));
}

CUresult cuKernelGetParamInfo(CUkernel kernel, size_t index, size_t* offset, size_t* bytes) {
  return cuFuncGetParamInfo(asFunction(kernel), index, offset, bytes);
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, CUfunction function, int threads,
                                                     size_t sharedBytes) {
  return guarded([&] {
    require(threads > 0);
    deref(blocks) = static_cast<int>(
        functionOf(function)->blocksPerProcessor(threads, sharedBytes, currentOrdinal()));
  });
}

CUresult cuOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, CUfunction function,
                                                              int threads, size_t sharedBytes,
                                                              unsigned flags) {
  if (flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE) return CUDA_ERROR_INVALID_VALUE;
  return cuOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, sharedBytes);
}

CUresult cuOccupancyMaxPotentialBlockSize(int* gridSize, int* blockSize, CUfunction handle,
                                          CUoccupancyB2DSize sharedBytesOf, size_t sharedBytes,
                                          int blockSizeLimit) {
  return guarded([&] {
    const device::FunctionPointer function = functionOf(handle);
    require(blockSizeLimit >= 0);
    deref(gridSize) = deref(blockSize) = 0;
    const auto lanes = static_cast<int>(theDevice().warpSize());
    int threads = static_cast<int>(function->largestBlock());
    if (blockSizeLimit != 0) threads = std::min(threads, blockSizeLimit);
    for (uint32_t mostResident = 0; threads > 0; threads = (threads - 1) / lanes * lanes) {
      const uint32_t blocks = function->blocksPerProcessor(
          threads, sharedBytesOf != nullptr ? sharedBytesOf(threads) : sharedBytes,
          currentOrdinal());
      if (blocks * threads <= mostResident) continue;
      mostResident = blocks * threads;
      *gridSize = static_cast<int>(blocks * device::kProcessors);
      *blockSize = threads;
    }
  });
}

CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int* gridSize, int* blockSize,
                                                   CUfunction function,
                                                   CUoccupancyB2DSize sharedBytesOf,
                                                   size_t sharedBytes, int blockSizeLimit,
                                                   unsigned flags) {
  if (flags > CU_OCCUPANCY_DISABLE_CACHING_OVERRIDE) return CUDA_ERROR_INVALID_VALUE;
  return cuOccupancyMaxPotentialBlockSize(gridSize, blockSize, function, sharedBytesOf, sharedBytes,
                                          blockSizeLimit);
}

CUresult cuOccupancyAvailableDynamicSMemPerBlock(size_t* bytes, CUfunction handle, int blocks,
                                                 int threads) {
  return guarded([&] {
    const device::FunctionPointer function = functionOf(handle);
    require(blocks > 0 && threads > 0);
    require(function->blocksPerProcessor(threads, 0, currentOrdinal()) >=
            static_cast<uint32_t>(blocks));
    const Target& target = function->module().hardware();
    const uint32_t granule = sharedGranuleOf(target);
    const uint32_t share =
        target.sharedBytesPerProcessor / blocks / granule * granule - target.reservedSharedBytes();
    deref(bytes) = std::min(share - function->staticSharedBytes(),
                            function->dynamicSharedLimit(currentOrdinal()));
  });
}

CUresult cuOccupancyMaxActiveClusters(int* clusters, CUfunction handle,
                                      const CUlaunchConfig* config) {
  return guarded([&] {
    const device::FunctionPointer function = functionOf(handle);
    const std::optional<Dim3> required = function->requiredCluster();
    const Dim3 cluster =
        clusterOf(attributesOf(deref(config))).value_or(required.value_or(Dim3{0}));
    require(
        cluster == required.value_or(cluster) && cluster.volume() - 1 < function->largestCluster(),
        CUDA_ERROR_INVALID_CLUSTER_SIZE);
    deref(clusters) = static_cast<int>(residentBlocks(*function, *config) / cluster.volume());
  });
}

CUresult cuOccupancyMaxPotentialClusterSize(int* blocks, CUfunction handle,
                                            const CUlaunchConfig* config) {
  return guarded([&] {
    const device::FunctionPointer function = functionOf(handle);
    const uint32_t size =
        function->requiredCluster().value_or(Dim3{function->largestCluster()}).volume();
    deref(blocks) = static_cast<int>(std::min(size, residentBlocks(*function, deref(config))));
  });
}

}  // extern "C"
}  // namespace lockstep::driver
