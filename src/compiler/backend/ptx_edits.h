// What llc's PTX still needs before a driver takes it.
#pragma once

#include <string>

namespace lockstep::compiler {

/// Turns the stand-ins of optimizer/llc_faults/cyclic_variables.cpp into declarations.
std::string resolveStandIns(std::string ptx);

/// Raises .version to what the instructions in inline PTX need.
std::string raiseVersionForInlinePtx(std::string ptx);

}  // namespace lockstep::compiler
