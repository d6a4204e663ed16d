// CDNA3 does not interlock some pairs of instructions; the program must keep them apart.
#pragma once

#include <string>

#include "isa/amdgpu/reachable_code.h"

namespace lockstep::amdgpu {

/// If the instruction follows another in its basic block too closely, which, and the cure.
std::string hazardOf(const ReachableCode& code, const Instruction& instruction);

}  // namespace lockstep::amdgpu
