#pragma once

#include "isa/common/instruction_set.h"

namespace lockstep::ptx {

const isa::InstructionSet& instructionSet();

}  // namespace lockstep::ptx
