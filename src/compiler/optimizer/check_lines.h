// Keeps each access of a build for `check` at its own line of the user's source.
#pragma once

#include <llvm/IR/Function.h>

namespace lockstep::compiler {

/// Whether it has lines, and they are in neither our headers nor the system's.
bool isUsersCode(const llvm::Function& function);

/// Before optimisation, which would make one store of those that end two branches, and would remove
/// a loop that spins on a plain load.
void keepStoresApart(llvm::Function& function);

/// After it: gives a line to the accesses that have been moved, and keeps llc from merging those of
/// different lines.
void settleLines(llvm::Function& function);

}  // namespace lockstep::compiler
