// The entry points of the compiler's two plugins. Both throw lockstep::Error.
#pragma once

#include <string>
#include <vector>

#include "compiler/function_marks.h"
#include "support/installation.h"

namespace lockstep::compiler {

/// LLVM IR as text, or as bitcode that clang has just written.
struct IrModule {
  std::string name;  ///< Of the user's file.
  std::string bytes;
  /// Whether this is CUDA or HIP, where only kernels and variables are seen from outside.
  bool fromClang = false;
  /// Whether it has line tables that the user did not write, to be dropped without -g.
  bool hasAddedLines = false;
  bool lacksHostCode = false;
};

struct OptimizerRequest {
  std::vector<IrModule> modules;
  std::string triple;
  std::string gpu;
  unsigned waveSize;
  unsigned optimization;
  bool keepLines;
  bool forCheck;
  std::vector<std::string> checkedKernels;
  bool forDebugger;
  /// Kernels with launch bounds are left out, since their registers always fit.
  bool onlyForRegisters;
  /// Whether the result is to be loaded, so that whatever it uses must be defined.
  bool mustBeComplete;
  std::string deviceLibrary;  ///< A path.
  /// For the functions of the modules that clang has not marked already, as NAME or NAME=VALUE.
  std::vector<std::string> marks;
};

/// Followed by the value of kParametersMark, a space and a kernel's symbol.
constexpr std::string_view kParameterTypesLine = "\n; parameters ";

struct OptimizerResult {
  std::string text;  ///< The module, then a kParameterTypesLine for each kernel.
  std::string warnings;
};

}  // namespace lockstep::compiler

/// Links the modules with what they need of the device library, optimises them, and prints them.
LOCKSTEP_PLUGIN_ENTRY void lockstepOptimize(const lockstep::compiler::OptimizerRequest& request,
                                            lockstep::compiler::OptimizerResult& result);

/// Edits IR that llc has taken as far as its structuring of control flow: see llc_faults.inc.
/// Returns whether it has a loop.
LOCKSTEP_PLUGIN_ENTRY bool lockstepEditMidway(const std::string& triple, std::string& text);

/// Makes host code reach CUDA's managed variables through the runtime.
LOCKSTEP_PLUGIN_ENTRY void lockstepRedirectManaged(const lockstep::compiler::IrModule& host,
                                                   std::string& bitcode);

/// Lowers the device code in MLIR, and translates it to LLVM text with line tables.
LOCKSTEP_PLUGIN_ENTRY void lockstepTranslateMlir(const std::string& name, const std::string& source,
                                                 const std::string& triple, std::string& text);
