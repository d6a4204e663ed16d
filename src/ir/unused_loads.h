#pragma once

#include "ir/program.h"

namespace lockstep::ir {

/// Adds to each plain load's unusedBytes the elements whose values nothing reads.
void markUnusedElements(Program& program);

}  // namespace lockstep::ir
