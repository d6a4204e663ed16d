#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

void makeKernel(llvm::Function& function) {
  const llvm::Module& module = *function.getParent();
  if (!function.getReturnType()->isVoidTy()) {
    failAt({module.getModuleIdentifier()},
           "kernel '{}' returns a value; store it through a pointer", function.getName().str());
  }
  const auto calls = [&](const llvm::User* user) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(user);
    return call != nullptr && call->getCalledOperand() == &function;
  };
  if (llvm::any_of(function.users(), calls)) {
    failAt(firstUseOf(function),
           "kernel '{}' is called from device code; move its body to a function",
           function.getName().str());
  }
  function.setCallingConv(isAmd(module) ? llvm::CallingConv::AMDGPU_KERNEL
                                        : llvm::CallingConv::PTX_Kernel);
  // A kernel is used from outside, whatever its source language thinks.
  if (function.isDiscardableIfUnused()) function.setLinkage(llvm::GlobalValue::ExternalLinkage);
}

/// On AMD a structure is passed to a kernel by reference into the arguments, which are read-only.
void rejectByValParameters(const llvm::Function& kernel) {
  for (const llvm::Argument& argument : kernel.args()) {
    if (!argument.hasByValAttr()) continue;
    failAt({kernel.getParent()->getModuleIdentifier()},
           "kernel '{}' has a byval parameter, which AMD GPUs lack; pass the structure itself, or "
           "use ptr addrspace(4) byref",
           kernel.getName().str());
  }
}

/// Without this, LLVM may copy a call that reaches a barrier into both sides of a branch. It takes
/// the attribute off again where it can see that there is no need.
void markConvergent(llvm::Function& function) {
  function.setConvergent();
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call != nullptr && call->getCalledFunction() == nullptr) call->setConvergent();
  }
}

}  // namespace

void markKernels(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    const llvm::Attribute mark = function.getFnAttribute(kKernelMark);
    if (isKernel(function) || (mark.isValid() && mark.getValueAsString() != "false")) {
      makeKernel(function);
      if (isAmd(module)) rejectByValParameters(function);
    }
    function.removeFnAttr(kKernelMark);
    markConvergent(function);
  }
}

void limitRegisters(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::Attribute limit = function.getFnAttribute(kRegistersMark);
    if (limit.isValid() && isKernel(function) && !function.hasFnAttribute("nvvm.maxntid") &&
        !function.hasFnAttribute("nvvm.maxnreg"))
      function.addFnAttr("nvvm.maxnreg", limit.getValueAsString());
  }
}

void annotateForNvvm(llvm::GlobalValue& value, llvm::StringRef property) {
  llvm::LLVMContext& context = value.getContext();
  llvm::Constant* one = llvm::ConstantInt::get(llvm::Type::getInt32Ty(context), 1);
  value.getParent()
      ->getOrInsertNamedMetadata("nvvm.annotations")
      ->addOperand(llvm::MDNode::get(
          context, {llvm::ValueAsMetadata::get(&value), llvm::MDString::get(context, property),
                    llvm::ValueAsMetadata::get(one)}));
}

void annotateKernels(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (isKernel(function) && !function.isDeclaration()) annotateForNvvm(function, "kernel");
  }
}

}  // namespace lockstep::compiler
