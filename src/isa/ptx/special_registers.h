#pragma once

#include <string_view>

#include "ir/operation.h"
#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

class FunctionLifter;

/// Whether PTX defines the name, even if the virtual GPU does not support the register.
bool isSpecialRegister(std::string_view name);
bool isInLaunchTail(std::string_view name);
bool isAboutReservedShared(std::string_view name);

/// A b32 or a b64, as the register is.
ir::Value readSpecialRegister(FunctionLifter& lifter, const Operand& special);

}  // namespace lockstep::ptx
