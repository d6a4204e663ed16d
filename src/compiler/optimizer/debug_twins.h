// A build for `debug`, before optimisation: see support/debug_info.h.
#pragma once

#include <llvm/IR/Module.h>

#include "support/debug_info.h"

namespace lockstep::compiler {

/// Gives each kernel its twin, unless that has been done.
void addTwinsForDebugger(llvm::Module& module);

/// The same in two steps, between which the twins may be renamed. Wrappers only call the user's
/// function, and are not shown.
DebugInfo makeTwins(llvm::Module& module, std::vector<llvm::Function*> kernels, bool areWrappers);
void embed(llvm::Module& module, const DebugInfo& info);

}  // namespace lockstep::compiler
