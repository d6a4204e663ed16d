// For NVPTX, clang 22 has every callee copy the bytes of a class that it takes by value. The caller
// then destroys an object that has missed the callee's changes, and so frees what was moved out of
// it. In C++ each such argument is a temporary of its own already, so its address can be passed.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

/// Code from other compilers may define or call these.
bool keepsConvention(const llvm::Function& function) {
  return isKernel(function) || !function.getName().starts_with("_Z");
}

template <class FunctionOrCall>
void dropCopies(FunctionOrCall& subject) {
  for (unsigned index = 0; index < subject.arg_size(); ++index)
    subject.removeParamAttr(index, llvm::Attribute::ByVal);
}

bool isAddress(const llvm::Use& use) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
  return call == nullptr || !call->isCallee(&use);
}

/// Calls through pointers have one convention, whatever they reach.
void pointToAdapter(llvm::Function& function) {
  auto* adapter =
      llvm::Function::Create(function.getFunctionType(), llvm::GlobalValue::LinkOnceODRLinkage,
                             function.getName() + "_by_address", function.getParent());
  adapter->setAttributes(function.getAttributes());
  dropCopies(*adapter);
  function.replaceUsesWithIf(adapter, isAddress);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(function.getContext(), "", adapter));
  const llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(adapter->args()));
  llvm::CallInst* call = builder.CreateCall(&function, arguments);
  call->setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  call->getType()->isVoidTy() ? builder.CreateRetVoid() : builder.CreateRet(call);
}

}  // namespace

void passClassesByAddress(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!keepsConvention(function)) {
      dropCopies(function);
    } else if (!isKernel(function) &&
               function.getAttributes().hasAttrSomewhere(llvm::Attribute::ByVal) &&
               function.hasAddressTaken(nullptr, true, true, /*IgnoreLLVMUsed=*/true)) {
      pointToAdapter(function);
    }
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call == nullptr) continue;
      const llvm::Function* callee = call->getCalledFunction();
      if (callee == nullptr || !keepsConvention(*callee)) dropCopies(*call);
    }
  }
}

}  // namespace lockstep::compiler
