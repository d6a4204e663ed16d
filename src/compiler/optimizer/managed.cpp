// clang knows no __managed__ variables in CUDA, so our headers make them annotated device
// variables. As with nvcc, the device side marks them for the driver, and the host side reaches
// them through a pointer that the runtime fills in.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

/// Returns the annotated variables, and drops the annotations, which would count as uses.
std::vector<llvm::GlobalVariable*> takeManagedVariables(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> variables;
  llvm::GlobalVariable* annotations = module.getNamedGlobal("llvm.global.annotations");
  if (annotations == nullptr) return variables;
  for (const llvm::Value* operand : annotations->getInitializer()->operand_values()) {
    const auto* entry = llvm::cast<llvm::Constant>(operand);
    auto* variable =
        llvm::dyn_cast<llvm::GlobalVariable>(entry->getOperand(0)->stripPointerCasts());
    const auto* label = llvm::cast<llvm::GlobalVariable>(entry->getOperand(1)->stripPointerCasts());
    const auto* text = llvm::dyn_cast<llvm::ConstantDataArray>(label->getInitializer());
    const bool isManaged =
        variable != nullptr && text != nullptr && text->getAsCString() == "lockstep.managed";
    if (isManaged && !llvm::is_contained(variables, variable)) variables.push_back(variable);
  }
  annotations->eraseFromParent();
  return variables;
}

/// Changes the variable's __cudaRegisterVar into a __cudaRegisterManagedVar of `pointer`.
void registerAsManaged(llvm::GlobalVariable& variable, llvm::GlobalVariable& pointer) {
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->getCalledOperand()->getName() != "__cudaRegisterVar") continue;
    call->setCalledFunction(variable.getParent()->getOrInsertFunction("__cudaRegisterManagedVar",
                                                                      call->getFunctionType()));
    call->setArgOperand(1, &pointer);
  }
}

/// A function that returns `pointer`, having first had the runtime load the module if need be.
llvm::Function* makeAccessor(llvm::GlobalVariable& pointer) {
  llvm::Module& module = *pointer.getParent();
  llvm::IRBuilder<> builder(module.getContext());
  llvm::Type* type = builder.getPtrTy();
  auto* accessor = llvm::Function::Create(llvm::FunctionType::get(type, false),
                                          llvm::GlobalValue::InternalLinkage,
                                          pointer.getName() + ".get", module);
  const auto addBlock = [&] { return llvm::BasicBlock::Create(module.getContext(), "", accessor); };
  builder.SetInsertPoint(addBlock());
  llvm::BasicBlock* load = addBlock();
  llvm::BasicBlock* done = addBlock();
  builder.CreateCondBr(builder.CreateIsNull(builder.CreateLoad(type, &pointer)), load, done);
  builder.SetInsertPoint(load);
  builder.CreateCall(module.getOrInsertFunction("__cudaInitModule", builder.getInt8Ty(), type),
                     builder.CreateLoad(type, module.getNamedGlobal("__cuda_gpubin_handle")));
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  builder.CreateRet(builder.CreateLoad(type, &pointer));
  return accessor;
}

void redirectUses(llvm::GlobalVariable& variable, llvm::Function* accessor) {
  variable.removeDeadConstantUsers();
  llvm::convertUsersOfConstantsToInstructions(&variable);
  for (llvm::Use& use : llvm::make_early_inc_range(variable.uses())) {
    auto* user = llvm::dyn_cast<llvm::Instruction>(use.getUser());
    if (user == nullptr) {
      failAt(
          {variable.getParent()->getModuleIdentifier()},
          "the address of the __managed__ variable '{}' is not a constant; take it in a function",
          variable.getName().str());
    }
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(user))
      user = phi->getIncomingBlock(use)->getTerminator();
    use.set(llvm::IRBuilder<>(user).CreateCall(accessor));
  }
}

}  // namespace

void markManagedVariables(llvm::Module& device) {
  for (llvm::GlobalVariable* variable : takeManagedVariables(device))
    annotateForNvvm(*variable, "managed");
}

void redirectManagedVariables(llvm::Module& host) {
  auto* type = llvm::PointerType::getUnqual(host.getContext());
  for (llvm::GlobalVariable* variable : takeManagedVariables(host)) {
    auto* pointer = llvm::cast<llvm::GlobalVariable>(
        host.getOrInsertGlobal((variable->getName() + ".managed").str(), type));
    pointer->setInitializer(llvm::ConstantPointerNull::get(type));
    pointer->setLinkage(llvm::GlobalValue::InternalLinkage);
    registerAsManaged(*variable, *pointer);
    redirectUses(*variable, makeAccessor(*pointer));
  }
}

}  // namespace lockstep::compiler
