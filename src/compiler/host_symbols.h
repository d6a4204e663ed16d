// The runtime knows a kernel or a device variable by the address of its stand-in in host code. If
// the linker or the loader merged two of those, one module's would be taken for the other's.
#pragma once

#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>

namespace lockstep::compiler {

/// As in CUDA 13, each source has its own instances of kernel templates, unless it is relocatable.
/// Other stand-ins are not replaced by those of another shared library.
inline void keepStandInsApart(llvm::Module& host) {
  const bool isRelocatable = llvm::any_of(host, [](const llvm::Function& function) {
    return function.getName().starts_with("__cudaRegisterLinkedBinary");
  });
  for (const char* name : {"__cudaRegisterFunction", "__cudaRegisterVar"}) {
    llvm::Function* registration = host.getFunction(name);
    if (registration == nullptr) continue;
    for (llvm::User* user : registration->users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      auto* standIn =
          call != nullptr ? llvm::dyn_cast<llvm::GlobalObject>(call->getArgOperand(1)) : nullptr;
      if (standIn == nullptr || standIn->isDeclaration() || standIn->hasLocalLinkage()) continue;
      if (standIn->hasLinkOnceLinkage() && !isRelocatable) {
        standIn->setComdat(nullptr);
        standIn->setLinkage(llvm::GlobalValue::InternalLinkage);
      } else if (standIn->hasDefaultVisibility()) {
        standIn->setVisibility(llvm::GlobalValue::ProtectedVisibility);
      }
    }
  }
}

}  // namespace lockstep::compiler
