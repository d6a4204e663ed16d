// From rustc's bitcode to an object that gives the kernels to the lockstep crate's host side.
#pragma once

#include <string>

#include "compiler/rust/passes/import.h"
#include "compiler/rust/toolchain.h"

namespace lockstep::compiler {

/// LLVM text for the session's target. `crates` need not name the target or the standard library.
std::string importKernels(const Session& session, const Rustc& rustc, RustImport crates);

/// A linker prefers any other such object to one that `givesWay`.
std::string objectWithKernels(Session& session, const std::string& name, std::string text,
                              bool givesWay = false);

}  // namespace lockstep::compiler
