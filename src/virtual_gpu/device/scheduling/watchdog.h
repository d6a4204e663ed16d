#pragma once

#include <thread>

namespace lockstep::device {

class Context;

/// Stops the context's kernels when the `lockstep` command above this process times out or is
/// interrupted. Without such a command, there is no thread.
std::jthread startWatchdog(Context& context);

}  // namespace lockstep::device
