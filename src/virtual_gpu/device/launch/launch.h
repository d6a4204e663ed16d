// A kernel launch, as a command for the scheduler.
#pragma once

#include <memory>
#include <vector>

#include "virtual_gpu/device/code/module.h"
#include "virtual_gpu/device/context.h"

namespace lockstep::device {

struct LaunchRequest {
  FunctionPointer function;
  Dim3 grid;
  Dim3 block;
  uint32_t dynamicSharedBytes = 0;
  std::vector<std::byte> parameters;  ///< Laid out as the kernel's KernelInfo says.
  bool cooperative = false;
  SourceLocation caller = {};  ///< The line of a script, if one asked for it.
};

/// Gets the kernel ready on the calling thread, so that it is the caller who hears of an
/// unsupported instruction. A fault is reported on standard error, and fails the context.
std::unique_ptr<Command> makeLaunch(Context& context, LaunchRequest request);

}  // namespace lockstep::device
