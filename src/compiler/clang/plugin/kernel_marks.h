#pragma once

#include <clang/AST/Decl.h>

namespace lockstep::compiler {

/// Gives a kernel kParametersMark, since LLVM's pointers do not say what they point at, and
/// kRegistersMark if it has __maxnreg__.
void markKernel(clang::FunctionDecl& kernel);

}  // namespace lockstep::compiler
