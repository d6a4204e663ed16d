// The text form of the wave IR, for tests, for debugging and for cache keys.
#pragma once

#include <string>
#include <string_view>

#include "ir/program.h"

namespace lockstep::ir {

/// Holds everything that execution depends on, each operation's origin index included.
std::string toText(const Program& program);

Program parseProgram(std::string_view text);

}  // namespace lockstep::ir
