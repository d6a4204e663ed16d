// The optimizer plugin's entry point for Rust. It throws lockstep::Error.
#pragma once

#include <string>
#include <vector>

#include "support/installation.h"

namespace lockstep::compiler {

struct RustImport {
  std::string name;     ///< Of the user's file.
  std::string bitcode;  ///< Made for the host, and not optimised.
  std::string crate;    ///< The path of the lockstep crate's rlib.
  std::vector<std::string> standardLibraries;
  std::string triple;
  std::string gpu;
};

}  // namespace lockstep::compiler

/// Makes LLVM text for the GPU of the kernels and all that they reach.
LOCKSTEP_PLUGIN_ENTRY void lockstepImportRust(const lockstep::compiler::RustImport& request,
                                              std::string& text);
