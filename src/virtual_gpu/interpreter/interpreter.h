#pragma once

#include <memory>

#include "ir/program.h"
#include "virtual_gpu/engine/kernel.h"
#include "virtual_gpu/interpreter/doomed_lanes.h"

namespace lockstep::engine {
class KernelObserver;
}

namespace lockstep::interpreter {

/// Decodes a program that ir::orderBlocks() has arranged. The program outlives the kernel. With an
/// observer, every launch of the kernel needs its engine::Launch::observer.
std::unique_ptr<engine::RunnableKernel> prepare(const ir::Program& program,
                                                engine::KernelObserver* observer = nullptr);

/// Returns once the launch has stopped.
void runToFailure(const DoomedLanes& lanes);

}  // namespace lockstep::interpreter
