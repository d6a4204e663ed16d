// The steps between a front end's IR and the text that llc is given.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <string>

#include "compiler/address_spaces.h"
#include "compiler/plugins.h"
#include "lockstep/error.h"

namespace llvm {
class DIScope;
}

namespace lockstep::compiler {

inline bool isAmd(const llvm::Module& module) { return module.getTargetTriple().isAMDGCN(); }

inline bool isKernel(const llvm::Function& function) {
  return function.getCallingConv() == llvm::CallingConv::PTX_Kernel ||
         function.getCallingConv() == llvm::CallingConv::AMDGPU_KERNEL;
}

std::unique_ptr<llvm::Module> parseBitcode(const IrModule& input, llvm::LLVMContext& context);

/// Parses IR and gives it the triple and its data layout. Fails if it was made for another machine.
std::unique_ptr<llvm::Module> readModule(const IrModule& input, const std::string& triple,
                                         llvm::LLVMContext& context);

/// Turns callees named llvm_nvvm_* and llvm_amdgcn_* into intrinsics, and rejects unknown ones.
void resolveIntrinsics(llvm::Module& module);

/// Gives marked functions the target's kernel convention, and lets any call reach a barrier.
void markKernels(llvm::Module& module);

/// Lists NVIDIA kernels in !nvvm.annotations, where tools other than llc look for them.
void annotateKernels(llvm::Module& module);

/// Adds an entry to !nvvm.annotations.
void annotateForNvvm(llvm::GlobalValue& value, llvm::StringRef property);

/// The two sides of CUDA's __managed__ variables.
void markManagedVariables(llvm::Module& device);
void redirectManagedVariables(llvm::Module& host);

/// Moves stack objects to the address space that the target keeps them in.
void placeAllocas(llvm::Module& module);

/// Spells out the ordering of atomic read-modify-writes as fences, because NVPTX drops it.
void fenceAtomics(llvm::Module& module);

/// Turns maths intrinsics into calls of the device library. NVPTX cannot compile them, and AMDGPU
/// would silently use the hardware's approximations.
void callMathLibrary(llvm::Module& module);

/// Turns calls of lockstep_printf into the target's own. False if the module has none.
bool lowerPortablePrintf(llvm::Module& module);

/// Gives accesses through a cast of `extern __shared__` bytes the alignment of their own type.
void alignDynamicSharedAccesses(llvm::Module& module);

/// Each steers llc around a fault that it has for AMD, which the pass's file describes.
void padTraps(llvm::Module& module);
void splitByteSwaps(llvm::Module& module);
void waitForStoresInLoops(llvm::Module& module);

/// Brings in the functions of the device library that the module uses and does not define.
void linkDeviceLibrary(llvm::Module& module, const std::string& path);

/// The two halves of a build for `check`, before and after optimisation. See support/check_notes.h.
void declareVariablesForCheck(llvm::Module& module, const OptimizerRequest& request);
void guardAccessesForCheck(llvm::Module& module);

/// Runs LLVM's pipeline, such as "default<O3>", tuned for the GPU.
void runLlvmPasses(llvm::Module& module, const std::string& pipeline, const std::string& gpu,
                   const std::string& features);

/// Cuts debugging information down to what becomes PTX's .loc and .file directives.
void keepOnlyLineDirectives(llvm::Module& module);

/// Whether the file is one of our headers or of the system's.
bool isInLibrary(const llvm::DIScope& scope);

/// Gives inlined library code the line that called it, since llc's PTX keeps only one line.
void moveLibraryLinesToCallers(llvm::Function& function);

/// The source line of an instruction, or just the module's file if it has none.
SourceLocation locationOf(const llvm::Instruction& instruction);

/// The source line of a function's first use.
SourceLocation firstUseOf(const llvm::GlobalValue& value);

/// Whether the symbol is used, and defined neither by the module nor by the driver that loads it.
bool isUndefined(const llvm::GlobalValue& value);

/// Rejects what the target cannot run. Code that optimisation removes does not count, but by then
/// the line tables may be gone, so the places are noted beforehand.
class UsageCheck {
 public:
  explicit UsageCheck(const llvm::Module& module);

  void rejectInlinePtx(const llvm::Module& module, const std::string& gpu) const;
  void rejectUndefinedSymbols(const llvm::Module& module) const;

 private:
  SourceLocation placeOf(const llvm::Module& module, llvm::StringRef text) const;

  /// By the name of a symbol, or the text of inline assembly.
  std::map<std::string, SourceLocation> places_;
};

}  // namespace lockstep::compiler
