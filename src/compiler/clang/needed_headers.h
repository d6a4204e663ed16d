#pragma once

#include <string_view>

#include "lockstep/compile.h"

namespace lockstep::compiler {

/// Some of what nvcc gives every source would get in the way of most, so it is added only once
/// clang has missed it. False if nothing more could help with these diagnostics.
bool addWhatIsMissed(std::string_view diagnostics, CompileOptions& options);

}  // namespace lockstep::compiler
