// The steps between a front end's IR and the text that llc is given.
#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <memory>
#include <string>

#include "compiler/address_spaces.h"
#include "compiler/plugins.h"
#include "lockstep/error.h"
#include "target/target.h"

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

/// Gives kernels without launch bounds the limit on registers that they are marked with.
void limitRegisters(llvm::Module& module);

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

/// llc makes plain accesses of atomics that it sees are on local memory. nvcc's code faults there.
void keepLocalAtomics(llvm::Module& module);

/// Removes kParametersMark, and returns a kParameterTypesLine for each kernel.
std::string takeParameterTypes(llvm::Module& module);

/// Turns maths intrinsics into calls of the device library. NVPTX cannot compile them, and AMDGPU
/// would silently use the hardware's approximations.
void callMathLibrary(llvm::Module& module);

/// Turns calls of lockstep_printf into the target's own. False if the module has none.
bool lowerPortablePrintf(llvm::Module& module);

/// Puts `replacementFor(instruction)`, unless that is null, in the place of each instruction.
void replaceInstructions(llvm::Module& module,
                         llvm::function_ref<llvm::Value*(llvm::Instruction&)> replacementFor);

/// These give CUDA and HIP the results that they have on a GPU, where clang's IR has none. Each
/// one's file says why.
void defineArithmetic(llvm::Module& module);
void wrapSignedArithmetic(llvm::Module& module);
/// Undoes that where inlining has shown a result to be only an index. Nothing may have rearranged
/// the arithmetic since.
void unwrapIndices(llvm::Module& module);

/// Whether it has changed anything.
bool keepHalvesPacked(llvm::Function& function);
void distrustReferences(llvm::Module& module);
void settleUnsetValues(llvm::Function& function);
void holdPlainAssembly(llvm::Module& module);
void finishPlainAssembly(llvm::Module& module);
void alignVariablesForAccesses(llvm::Module& module);

/// Approximates and flushes floats in the functions that are marked for it.
void applyFloatModes(llvm::Module& module);
/// These two extend flushing to the device library, before and after it is linked.
void flushLibraryArguments(llvm::Module& module);
void spreadFlushing(llvm::Module& module);

/// Lets a device function change the object that its caller will destroy, as C++ has it.
void passClassesByAddress(llvm::Module& module);

/// Lets the driver API reach static variables by their names.
void exposeStaticVariables(llvm::Module& module);

/// Makes each texture or surface reference of clang's a variable that holds an object.
void lowerTextureReferences(llvm::Module& module);

/// If NVIDIA's constant memory is too small, moves out the tables that clang put there unasked.
void relieveConstantMemory(llvm::Module& module);

/// Gives `__isConstant` its answers on AMD, where constants lie in global memory.
void lowerConstantTests(llvm::Module& module);

/// Brings in the functions of the device library that the module uses and does not define.
void linkDeviceLibrary(llvm::Module& module, const std::string& path);

/// The two halves of a build for `check`, before and after optimisation. See support/check_notes.h.
void declareVariablesForCheck(llvm::Module& module, const OptimizerRequest& request);
void guardAccessesForCheck(llvm::Module& module, const OptimizerRequest& request);
/// Adds a kRedZonesSymbol for each kernel that has some.
void declareRedZones(llvm::Module& module);

/// Runs LLVM's pipeline, such as "default<O3>", tuned for the GPU.
void runLlvmPasses(llvm::Module& module, const std::string& pipeline, const std::string& gpu,
                   const std::string& features, bool settlesUnsetValues = false);

/// Turns the accesses through a shader's descriptors into AMD's buffer intrinsics.
void lowerBufferPointers(llvm::Module& module, const std::string& gpu, const std::string& features);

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

  /// By the name of a kernel or an undefined symbol, or the text of inline assembly.
  SourceLocation placeOf(const llvm::Module& module, llvm::StringRef text) const;

 private:
  std::map<std::string, SourceLocation> places_;
};

/// Fails on what ptxas would refuse for its size: parameters, shared memory and constants.
void enforceSizeLimits(llvm::Module& module, const Target& target, const UsageCheck& usage);

}  // namespace lockstep::compiler
