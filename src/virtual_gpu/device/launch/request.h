// What a caller asks of a launch, and whether a GPU would take it.
#pragma once

#include <vector>

#include "virtual_gpu/device/code/module.h"

namespace lockstep::device {

struct LaunchRequest {
  FunctionPointer function;
  Dim3 grid;
  Dim3 block;
  uint32_t dynamicSharedBytes = 0;
  std::vector<std::byte> parameters;  ///< Laid out as the kernel's KernelInfo says.
  std::optional<Dim3> cluster = {};
  bool cooperative = false;
  unsigned gpu = 0;
  SourceLocation caller = {};  ///< The line of a script, if one asked for it.

  /// By the launch or its kernel.
  std::optional<Dim3> statedCluster() const {
    return cluster ? cluster : function->requiredCluster();
  }
  Dim3 clusterShape() const { return statedCluster().value_or(Dim3()); }
};

/// With its grid counted in blocks, if its kernel counts in clusters.
LaunchRequest inBlocks(LaunchRequest request);

class LaunchRefused : public Error {
 public:
  enum class Reason : uint8_t { Shape, SharedMemory, Resources, Registers, NotResident, Cluster };

  LaunchRefused(Reason reason, const std::string& message) : Error(message), reason(reason) {}

  Reason reason;
};

/// What holds on any GPU. These two throw LaunchRefused.
void checkShape(std::string_view kernel, Dim3 grid, Dim3 block, uint32_t maxThreads);
void checkLaunch(const LaunchRequest& request);

/// Up to the end of the kernel's last parameter.
size_t parameterBytesOf(const ir::KernelInfo& info);

/// `arguments` point to one value for each parameter.
std::vector<std::byte> packParameters(const ir::KernelInfo& info,
                                      std::span<const void* const> arguments);

}  // namespace lockstep::device
