// The steps from rustc's IR for the host to IR for a GPU.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <map>

#include "compiler/optimizer/passes.h"
#include "compiler/rust/passes/import.h"

namespace lockstep::compiler::rust {

constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSharedSpace = 3;
/// The attribute of a variable that `placeGlobals` is to move to shared memory. Until then LLVM can
/// fold the differences of its addresses, which are the lengths of slices.
constexpr const char* kSharedMark = "shared";

/// The calls of `lockstep.rust.NAME`, one of the marks that the crate leaves for these steps.
std::vector<llvm::CallInst*> marks(llvm::Module& module, llvm::StringRef name);

/// How a function or variable is first reached from a kernel.
struct Reference {
  llvm::GlobalValue* from = nullptr;  ///< Null for a kernel's entry point.
  const llvm::Instruction* at = nullptr;
};
using Reached = llvm::MapVector<llvm::GlobalValue*, Reference>;

/// All that the kernels reach, nearest first.
Reached reachedFromKernels(llvm::Module& module);

/// A symbol as Rust writes it, such as `core::panicking::panic`.
std::string pathOf(llvm::StringRef symbol);

/// What a symbol needs that a GPU lacks, such as "the heap"; empty if it is not one of those.
std::string_view hostServiceOf(llvm::StringRef symbol);

/// False for the code of `core`, `std` and our crate.
bool isUsersCode(const llvm::Function& function);

/// Drops what no kernel reaches, and brings in what they need of the libraries.
void linkLibraries(llvm::Module& module, const RustImport& request);

/// Fails, with the path of calls, if a kernel reaches something that only the host can do.
void rejectHostServices(llvm::Module& module);

/// Removes all that is particular to the host's processor and calling conventions.
void retarget(llvm::Module& module, const std::string& triple);

/// GPUs change a byte atomically by changing its whole word, which must lie within the variable.
void padForNarrowAtomics(llvm::Module& module);

/// Moves statics and constants to global memory, and marked variables to shared memory.
void placeGlobals(llvm::Module& module);

/// Lets library code count as the user's line that it is inlined into.
void dropLibraryLines(llvm::Module& module);

/// Gives each `shared!` its variable. This comes before inlining, which would copy the mark.
void allocateSharedMemory(llvm::Module& module);

/// Turns `is_nvidia` into a constant.
void resolveVendor(llvm::Module& module);

/// These two read operands that are constant only after some optimisation.
/// Gives the symbol of each entry point, with that of its kernel.
std::map<std::string, std::string> makeKernels(llvm::Module& module);
void lowerInlinePtx(llvm::Module& module, const std::string& gpu);

/// Removes the tests for null of pointers that are known to be references.
void settleNullChecks(llvm::Module& module);

/// Turns each call through a pointer into a choice among direct calls.
void resolveIndirectCalls(llvm::Module& module);

}  // namespace lockstep::compiler::rust
