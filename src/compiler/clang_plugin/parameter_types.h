#pragma once

#include <clang/AST/Decl.h>

namespace lockstep::compiler {

/// Gives a kernel kParametersMark, since LLVM's pointers do not say what they point at.
void markParameterTypes(clang::FunctionDecl& kernel);

}  // namespace lockstep::compiler
