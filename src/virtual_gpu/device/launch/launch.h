// A kernel launch, as a command for the scheduler.
#pragma once

#include <memory>

#include "virtual_gpu/device/context.h"
#include "virtual_gpu/device/launch/request.h"

namespace lockstep::device {

/// Gets the kernel ready on the calling thread, so that it is the caller who hears of an
/// unsupported instruction. A fault is reported on standard error, and fails the context.
std::unique_ptr<Command> makeLaunch(Context& context, LaunchRequest request);

}  // namespace lockstep::device
