// Makefiles for nvcc name gcc's OpenMP runtime, but what clang compiles calls LLVM's.
#pragma once

#include <string>
#include <vector>

#include "compiler/inputs.h"
#include "support/process.h"

namespace lockstep::compiler {

/// Leaves a link command with one runtime. With two, each would count threads by itself.
void chooseOpenMpRuntime(Command& link, const std::vector<Input>& inputs);

/// What to add to a failed link's diagnostics; empty unless LLVM's runtime is what it lacked.
std::string adviceOnOpenMp(std::string_view diagnostics);

}  // namespace lockstep::compiler
