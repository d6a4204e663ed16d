// Which functions a build for `check` changes.
#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Module.h>

#include <span>
#include <string>

namespace lockstep::compiler {

using Functions = llvm::SetVector<llvm::Function*>;

/// With all that they may call. A call through a pointer may reach any whose address is taken.
Functions reachableFrom(llvm::ArrayRef<llvm::Function*> roots);

/// All, unless some `kernels` are named. A function that other kernels call too is then copied.
Functions functionsToCheck(llvm::Module& module, std::span<const std::string> kernels);

/// For a build that is made only to count registers.
void dropKernelsWithBounds(llvm::Module& module);

}  // namespace lockstep::compiler
