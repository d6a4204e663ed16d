// Turns an engine's fault into a message and the failure of a context.
#pragma once

#include <string>

#include "virtual_gpu/device/context.h"
#include "virtual_gpu/device/launch/block_dispenser.h"

namespace lockstep::device {

Failure failureOf(const engine::Fault& fault);

/// One line with the cause, the kernel, the thread and the instruction.
std::string describeFault(const engine::Fault& fault, const std::string& kernelName,
                          const ir::Program& program, const engine::Launch& launch,
                          const Memory& memory);

/// A line for the kernel, and one for each instruction at which threads stood.
std::string describeStop(const Progress& progress, const std::string& kernelName,
                         const ir::Program& program, const engine::Launch& launch);

}  // namespace lockstep::device
