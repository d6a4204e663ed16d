#pragma once

#include "isa/amdgpu/decode/instruction.h"

namespace lockstep::amdgpu {

/// `next` is the instruction that follows it in memory, or null.
ir::Facts factsOf(const Instruction& instruction, const Instruction* next);

}  // namespace lockstep::amdgpu
