// The optimizer plugin's entry point for Rust. It throws lockstep::Error.
#pragma once

#include <string>
#include <vector>

#include "support/installation.h"

namespace lockstep::compiler {

struct RustImport {
  std::string name;  ///< Of the user's file.
  /// Of each crate that may have kernels. It is made for the host, and not optimised.
  std::vector<std::string> bitcode;
  std::string crate;  ///< The path of the lockstep crate's rlib.
  /// The rlibs of crates that know nothing of lockstep, as the host has them.
  std::vector<std::string> otherCrates;
  std::vector<std::string> standardLibraries;
  std::string triple;
  std::string gpu;
  bool forDebugger = false;
};

}  // namespace lockstep::compiler

/// Makes LLVM text for the GPU of the kernels and all that they reach.
LOCKSTEP_PLUGIN_ENTRY void lockstepImportRust(const lockstep::compiler::RustImport& request,
                                              std::string& text);
