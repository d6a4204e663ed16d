#pragma once

#include "isa/amdgpu/decode/instruction.h"

namespace lockstep::amdgpu {

/// Gives the fields of an instruction from before RDNA3 the meanings that they have since.
void adaptOlderInstruction(std::string_view ownName, Instruction& instruction);

}  // namespace lockstep::amdgpu
