#pragma once

#include <functional>
#include <span>

#include "lockstep/compile.h"
#include "support/process.h"

namespace lockstep::compiler {

struct CargoBuild {
  /// Asked only for a crate that may have kernels. It names a target.
  std::function<CompileOptions()> options;
  /// The variables that those depend on, so that Cargo builds again when one changes.
  std::span<const char* const> variables;
};

/// Runs a command of rustc for Cargo, and gives what it links its kernels. Returns rustc's status.
int wrapRustc(const Command& command, const CargoBuild& build);

}  // namespace lockstep::compiler
