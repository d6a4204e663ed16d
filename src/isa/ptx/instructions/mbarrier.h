#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

/// cp.async.mbarrier.arrive
void arriveAfterCopies(Instruction& in, Builder& b);

}  // namespace lockstep::ptx
