#include "compiler/optimizer/check_functions.h"

#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/optimizer/passes.h"
#include "support/kernel_names.h"

namespace lockstep::compiler {

Functions reachableFrom(llvm::ArrayRef<llvm::Function*> roots) {
  Functions found(roots.begin(), roots.end());
  bool callsPointer = false;
  for (size_t index = 0; index < found.size(); ++index) {
    for (llvm::Instruction& instruction : llvm::instructions(*found[index])) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      if (llvm::Function* callee = call->getCalledFunction();
          callee != nullptr && !callee->isDeclaration())
        found.insert(callee);
      if (!call->isIndirectCall() || std::exchange(callsPointer, true)) continue;
      for (llvm::Function& function : *instruction.getModule()) {
        if (!function.isDeclaration() && !isKernel(function) && function.hasAddressTaken())
          found.insert(&function);
      }
    }
  }
  return found;
}

Functions functionsToCheck(llvm::Module& module, std::span<const std::string> kernels) {
  Functions checked;
  std::vector<llvm::Function*> chosen;
  std::vector<llvm::Function*> others;
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    if (kernels.empty()) checked.insert(&function);
    const auto names = [&](const std::string& wanted) {
      return namesKernel(wanted, function.getName().str());
    };
    if (isKernel(function)) (llvm::any_of(kernels, names) ? chosen : others).push_back(&function);
  }
  if (kernels.empty()) return checked;
  const Functions plain = reachableFrom(others);
  llvm::DenseMap<llvm::Function*, llvm::Function*> copies;
  for (llvm::Function* function : reachableFrom(chosen)) {
    if (plain.contains(function)) {
      llvm::ValueToValueMapTy values;
      function = copies[function] = llvm::CloneFunction(function, values);
      function->setLinkage(llvm::GlobalValue::InternalLinkage);
      function->setComdat(nullptr);
    }
    checked.insert(function);
  }
  for (llvm::Function* function : checked) {
    for (llvm::Instruction& instruction : llvm::instructions(*function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (llvm::Function* copy =
              call != nullptr ? copies.lookup(call->getCalledFunction()) : nullptr)
        call->setCalledFunction(copy);
    }
  }
  return checked;
}

void dropKernelsWithBounds(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!isKernel(function) || !function.hasFnAttribute("nvvm.maxntid")) continue;
    function.deleteBody();
    function.setComdat(nullptr);
    function.setCallingConv(llvm::CallingConv::C);
  }
}

}  // namespace lockstep::compiler
