#pragma once

#include "ir/program.h"

namespace lockstep::ir {

/// Fails, naming the operation and its origin, if the program breaks a rule of the IR.
void verify(const Program& program);

}  // namespace lockstep::ir
