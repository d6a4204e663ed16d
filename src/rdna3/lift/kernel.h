#pragma once

#include "ir/program.h"
#include "rdna3/code_object.h"

namespace lockstep::rdna3 {

/// The kernel and all that it can call, as one function.
ir::Program liftKernel(const CodeObject& object, const Kernel& kernel);

}  // namespace lockstep::rdna3
