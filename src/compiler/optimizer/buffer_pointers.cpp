#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {

void lowerBufferPointers(llvm::Module& module, const std::string& gpu,
                         const std::string& features) {
  const auto isBufferPointer = [](const llvm::Instruction& value) {
    return value.getType()->isPointerTy() &&
           value.getType()->getPointerAddressSpace() == kAmdBufferSpace;
  };
  const auto hasOne = [&](const llvm::Function& function) {
    return llvm::any_of(llvm::instructions(function), isBufferPointer);
  };
  if (llvm::none_of(module, hasOne)) return;
  runLlvmPasses(module, "amdgpu-lower-buffer-fat-pointers", gpu, features);
  // The pass copies the compile unit, and lists only the original. llc would then drop the lines.
  llvm::NamedMDNode* units = module.getNamedMetadata("llvm.dbg.cu");
  if (units == nullptr) return;
  units->clearOperands();
  llvm::DebugInfoFinder finder;
  finder.processModule(module);
  for (llvm::DICompileUnit* unit : finder.compile_units()) units->addOperand(unit);
}

}  // namespace lockstep::compiler
