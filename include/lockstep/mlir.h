// For callers that use MLIR. It is all inline, so liblockstep does not depend on their build of it.
#pragma once

#include <llvm/Support/raw_ostream.h>
#include <mlir/IR/BuiltinOps.h>

#include "lockstep/compile.h"

namespace lockstep {

/// A copy of the module as an input for compile(). Errors, faults and findings name the locations
/// of its operations.
inline Source toSource(mlir::ModuleOp module, std::string name = "module.mlir") {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, mlir::OpPrintingFlags().enableDebugInfo());
  return {std::move(name), std::move(text), ".mlir"};
}

}  // namespace lockstep
