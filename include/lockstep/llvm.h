// For callers that use LLVM. It is all inline, so liblockstep does not depend on their build of it.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/Support/raw_ostream.h>

#include "lockstep/compile.h"

namespace lockstep {

/// A copy of the module as an input for compile().
inline Source toSource(const llvm::Module& module, std::string name = "module.ll") {
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, nullptr);
  return {std::move(name), std::move(text), ".ll"};
}

}  // namespace lockstep
