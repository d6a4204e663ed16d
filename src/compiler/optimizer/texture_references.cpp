#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {

void lowerTextureReferences(llvm::Module& module) {
  llvm::NamedMDNode* annotations = module.getNamedMetadata("nvvm.annotations");
  if (annotations == nullptr) return;
  const llvm::SmallVector<llvm::MDNode*> all(annotations->operands());
  annotations->clearOperands();
  for (llvm::MDNode* node : all) {
    const auto* property =
        node->getNumOperands() > 1 ? llvm::dyn_cast<llvm::MDString>(node->getOperand(1)) : nullptr;
    if (property == nullptr ||
        (property->getString() != "texture" && property->getString() != "surface")) {
      annotations->addOperand(node);
      continue;
    }
    auto* variable = llvm::mdconst::dyn_extract_or_null<llvm::GlobalVariable>(node->getOperand(0));
    if (variable == nullptr || variable->isDeclaration()) continue;
    variable->setInitializer(llvm::Constant::getNullValue(variable->getValueType()));
    variable->setExternallyInitialized(true);
    variable->setAlignment(llvm::Align(sizeof(uint64_t)));
    llvm::appendToCompilerUsed(module, {variable});
  }
  for (llvm::Function& function : module) {
    if (function.getIntrinsicID() != llvm::Intrinsic::nvvm_texsurf_handle_internal) continue;
    for (llvm::User* user : llvm::make_early_inc_range(function.users())) {
      auto* call = llvm::cast<llvm::CallInst>(user);
      call->replaceAllUsesWith(
          llvm::IRBuilder(call).CreateLoad(call->getType(), call->getArgOperand(0)));
      call->eraseFromParent();
    }
  }
}

}  // namespace lockstep::compiler
