// The entry points of the compiler's two plugins. Both throw lockstep::Error.
#pragma once

#include <string>
#include <vector>

#include "support/installation.h"

namespace lockstep::compiler {

/// The string attribute by which a front end marks a kernel.
constexpr const char* kKernelMark = "gpu_kernel";

/// LLVM IR as text, or as bitcode that clang has just written.
struct IrModule {
  std::string name;  ///< Of the user's file.
  std::string bytes;
  /// Whether this is CUDA or HIP, where only kernels and variables are seen from outside.
  bool fromClang = false;
  /// Whether it has line tables that the user did not write, to be dropped without -g.
  bool hasAddedLines = false;
};

struct OptimizerRequest {
  std::vector<IrModule> modules;
  std::string triple;
  std::string gpu;
  unsigned waveSize;
  unsigned optimization;
  bool keepLines;
  bool forCheck;
  /// Whether the result is to be loaded, so that whatever it uses must be defined.
  bool mustBeComplete;
  std::string deviceLibrary;  ///< A path.
};

struct OptimizerResult {
  std::string text;
  std::string warnings;
};

}  // namespace lockstep::compiler

/// Links the modules with what they need of the device library, optimises them, and prints them.
LOCKSTEP_PLUGIN_ENTRY void lockstepOptimize(const lockstep::compiler::OptimizerRequest& request,
                                            lockstep::compiler::OptimizerResult& result);

/// Makes host code reach CUDA's managed variables through the runtime.
LOCKSTEP_PLUGIN_ENTRY void lockstepRedirectManaged(const lockstep::compiler::IrModule& host,
                                                   std::string& bitcode);

/// Lowers the device code in MLIR, and translates it to LLVM text with line tables.
LOCKSTEP_PLUGIN_ENTRY void lockstepTranslateMlir(const std::string& name, const std::string& source,
                                                 const std::string& triple, std::string& text);
