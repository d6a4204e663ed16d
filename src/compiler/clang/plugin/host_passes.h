#pragma once

#include <clang/Basic/CodeGenOptions.h>

namespace lockstep::compiler {

/// Has clang run keepStandInsApart() before it optimises host code.
void addHostPasses(clang::CodeGenOptions& options);

}  // namespace lockstep::compiler
