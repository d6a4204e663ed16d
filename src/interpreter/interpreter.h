#pragma once

#include <memory>

#include "engine/kernel.h"
#include "ir/program.h"

namespace lockstep::interpreter {

/// Decodes a program that ir::orderBlocks() has arranged. The program outlives the kernel.
std::unique_ptr<engine::Kernel> prepare(const ir::Program& program);

}  // namespace lockstep::interpreter
