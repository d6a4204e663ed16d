#pragma once

#include <llvm/IR/Module.h>

namespace lockstep::compiler {

/// Spells out a fence's waits where a store reaches a barrier around a loop. llc 22 decides that
/// they are not needed before it has seen the end of the loop.
void waitForStoresInLoops(llvm::Module& module);

}  // namespace lockstep::compiler
