#pragma once

#include "ir/counting.h"
#include "rdna3/instruction.h"

namespace lockstep::rdna3 {

/// What an instruction means to the s_waitcnt counters.
ir::Counting countingOf(const Instruction& instruction);

}  // namespace lockstep::rdna3
