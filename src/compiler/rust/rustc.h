// The front end for Rust. A source is compiled twice: for its kernels, and for the host.
#pragma once

#include <string>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// The kernels of a Rust source, as LLVM text for the target.
std::string compileRustKernels(Session& session, const Input& input);

/// An object that gives the source's kernels to the lockstep crate's host side.
std::string buildRustObject(Session& session, const Input& input);

/// The source's `main`, linked with its kernels.
std::string buildRustProgram(Session& session, const Input& input);

}  // namespace lockstep::compiler
