// What ptxas, and so NVIDIA's driver, refuses in a module that parses.
#pragma once

#include "ir/module.h"
#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

/// Fails, naming each once, on the instructions that their file's .target or .version lacks.
void requireKnownToTarget(const Syntax& syntax);

void requireConstantsFit(const Syntax& syntax);

/// Of its parameters and its static shared memory.
void requireKernelFits(const Syntax& syntax, const Function& kernel, const ir::KernelInfo& info);

}  // namespace lockstep::ptx
