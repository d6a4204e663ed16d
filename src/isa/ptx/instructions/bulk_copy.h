#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

/// cp.async.bulk, in all its forms.
void copyInBulk(Instruction& in, Builder& b);

/// cp.reduce.async.bulk
void reduceInBulk(Instruction& in, Builder& b);

}  // namespace lockstep::ptx
