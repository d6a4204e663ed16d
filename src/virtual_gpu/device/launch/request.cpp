#include "virtual_gpu/device/launch/request.h"

#include <algorithm>

#include "support/error.h"
#include "support/kernel_names.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::device {
namespace {

using Reason = LaunchRefused::Reason;

template <class... Args>
[[noreturn]] void refuse(Reason reason, fmt::format_string<Args...> format, Args&&... args) {
  throw LaunchRefused(reason, fmt::format(format, std::forward<Args>(args)...));
}

void checkAxes(const char* what, Dim3 extent, Dim3 most) {
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (extent[axis] != 0 && extent[axis] <= most[axis]) continue;
    refuse(Reason::Shape, "the {}'s extent in {} must be from 1 to {}, not {}", what, "xyz"[axis],
           most[axis], extent[axis]);
  }
}

void checkResources(const LaunchRequest& request) {
  const Function& function = *request.function;
  const ir::KernelInfo& info = function.info();
  if (request.dynamicSharedBytes > function.dynamicSharedLimit(request.gpu)) {
    refuse(Reason::SharedMemory,
           "kernel '{}' may have {} bytes of dynamic shared memory, not {}; cudaFuncSetAttribute "
           "raises that, up to the device's limit",
           function.displayName(), function.dynamicSharedLimit(request.gpu),
           request.dynamicSharedBytes);
  }
  if (const uint32_t most = function.module().device().target().maxSharedBytesPerBlock;
      info.staticSharedBytes > most) {
    refuse(Reason::Resources, "kernel '{}' has {} bytes of shared memory, and the limit is {}",
           function.displayName(), info.staticSharedBytes, most);
  }
  if (info.localBytes > kMaxLocalBytes) {
    refuse(Reason::Resources,
           "kernel '{}' needs {} bytes of local memory for each thread, and the limit is {}",
           function.displayName(), info.localBytes, kMaxLocalBytes);
  }
  if (const std::string why = function.whyTooLarge(request.block.volume()); !why.empty())
    refuse(Reason::Registers, "{}", why);
}

void checkCluster(const LaunchRequest& request) {
  const Function& function = *request.function;
  if (!request.statedCluster()) {
    if (function.info().needsCluster)
      refuse(Reason::Cluster, "kernel '{}' must be launched with the size of its clusters",
             function.displayName());
    return;
  }
  const Dim3 cluster = request.clusterShape();
  if (const Dim3 required = function.requiredCluster().value_or(cluster); required != cluster) {
    refuse(Reason::Cluster, "kernel '{}' requires clusters of {},{},{} blocks",
           function.displayName(), required.x, required.y, required.z);
  }
  const Target& target = function.module().hardware();
  if (cluster.volume() > 1 && !target.hasClusters())
    refuse(Reason::Cluster, "clusters need sm_90 or later, and the device is {}", target.name);
  if (std::max({cluster.x, cluster.y, cluster.z}) > kMaxClusterBlocks ||
      cluster.volume() - 1 >= function.largestCluster()) {
    refuse(Reason::Cluster, "a cluster of kernel '{}' may have 1 to {} blocks, not {},{},{}",
           function.displayName(), function.largestCluster(), cluster.x, cluster.y, cluster.z);
  }
  for (unsigned axis = 0; axis < 3 && !function.info().countsClusters; ++axis) {
    if (request.grid[axis] % cluster[axis] == 0) continue;
    refuse(Reason::Cluster, "the grid's extent in {}, {}, is not a multiple of the cluster's, {}",
           "xyz"[axis], request.grid[axis], cluster[axis]);
  }
}

}  // namespace

LaunchRequest inBlocks(LaunchRequest request) {
  if (!request.function->info().countsClusters) return request;
  const Dim3 cluster = request.clusterShape();
  request.grid = {request.grid.x * cluster.x, request.grid.y * cluster.y,
                  request.grid.z * cluster.z};
  return request;
}

void checkShape(std::string_view kernel, Dim3 grid, Dim3 block, uint32_t maxThreads) {
  checkAxes("grid", grid, kMaxGrid);
  checkAxes("block", block, kMaxBlock);
  if (block.volume() > maxThreads) {
    refuse(Reason::Shape, "kernel '{}' allows {} threads in a block, not {}",
           demangle(std::string(kernel)), maxThreads, block.volume());
  }
}

void checkLaunch(const LaunchRequest& request) {
  const Function& function = *request.function;
  const ir::KernelInfo& info = function.info();
  checkShape(info.name, request.grid, request.block,
             std::min(kMaxThreadsPerBlock, info.maxThreadsPerBlock));
  if (const Dim3 required = info.requiredBlock.value_or(request.block); required != request.block) {
    refuse(Reason::Shape, "kernel '{}' requires blocks of {},{},{} threads", function.displayName(),
           required.x, required.y, required.z);
  }
  const Target& target = function.module().hardware();
  for (unsigned axis = 0; target.features.limitsGridThreads && axis < 3; ++axis) {
    if (uint64_t{request.grid[axis]} * request.block[axis] > UINT32_MAX)
      refuse(Reason::Shape, "on {}, a grid has fewer than 2^32 threads along each axis",
             target.name);
  }
  checkCluster(request);
  checkResources(request);
  if (!request.cooperative) return;
  const uint32_t resident =
      function.blocksPerProcessor(request.block.volume(), request.dynamicSharedBytes, request.gpu) *
      kProcessors;
  if (request.grid.volume() > resident) {
    refuse(Reason::NotResident, "a cooperative launch of kernel '{}' may have {} blocks, not {}",
           function.displayName(), resident, request.grid.volume());
  }
}

size_t parameterBytesOf(const ir::KernelInfo& info) {
  size_t size = 0;
  for (const ir::Parameter& parameter : info.parameters)
    size = std::max(size, size_t{parameter.offset} + parameter.size);
  return size;
}

std::vector<std::byte> packParameters(const ir::KernelInfo& info,
                                      std::span<const void* const> arguments) {
  std::vector<std::byte> packed(parameterBytesOf(info));
  for (size_t index = 0; index < info.parameters.size(); ++index) {
    const auto [offset, size] = info.parameters[index];
    std::copy_n(static_cast<const std::byte*>(arguments[index]), size, packed.begin() + offset);
  }
  return packed;
}

}  // namespace lockstep::device
