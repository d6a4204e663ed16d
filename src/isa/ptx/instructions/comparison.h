#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

/// `relation` is one of eq, ne, lt, le, gt and ge, or for unsigned operands lo, ls, hi and hs.
Value compareIntegers(Builder& b, std::string_view relation, Value x, Value y, bool isSigned);

}  // namespace lockstep::ptx
