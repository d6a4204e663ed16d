#pragma once

#include "ir/counting.h"
#include "isa/amdgpu/decode/instruction.h"

namespace lockstep::amdgpu {

/// What an instruction means to the s_waitcnt counters.
ir::Counting countingOf(const Instruction& instruction);

}  // namespace lockstep::amdgpu
