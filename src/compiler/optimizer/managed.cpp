// clang knows no __managed__ variables in CUDA, so our headers make them device variables in a
// section of their own. As with nvcc, the device side marks them for the driver, and the host side
// reaches them through a pointer that the runtime fills in.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ReplaceConstant.h>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

/// The fields of an entry in the table that device_link.c registers, and its flag for our
/// variables.
enum EntryField : unsigned { kFlags = 3, kAddress = 4, kPointer = 8 };
constexpr unsigned kManagedFlag = 1;

std::vector<llvm::GlobalVariable*> takeManagedVariables(llvm::Module& module) {
  std::vector<llvm::GlobalVariable*> variables;
  for (llvm::GlobalVariable& variable : module.globals()) {
    if (variable.getSection() != "lockstep.managed") continue;
    variable.setSection("");
    variables.push_back(&variable);
  }
  return variables;
}

/// Without -rdc=true, each source calls the runtime itself.
void changeRegisteringCall(llvm::GlobalVariable& variable, llvm::GlobalVariable& pointer) {
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(user);
    if (call == nullptr || call->getCalledOperand()->getName() != "__cudaRegisterVar") continue;
    call->setCalledFunction(variable.getParent()->getOrInsertFunction("__cudaRegisterManagedVar",
                                                                      call->getFunctionType()));
    call->setArgOperand(1, &pointer);
  }
}

/// With it, the source leaves entries in a table.
void changeTableEntry(llvm::GlobalVariable& variable, llvm::GlobalVariable& pointer) {
  for (llvm::GlobalVariable& entry : variable.getParent()->globals()) {
    if (entry.getSection() != "llvm_offload_entries" || !entry.hasInitializer()) continue;
    auto* old = llvm::dyn_cast<llvm::ConstantStruct>(entry.getInitializer());
    if (old == nullptr || old->getOperand(kAddress) != &variable) continue;
    llvm::SmallVector<llvm::Constant*> fields;
    for (llvm::Value* field : old->operand_values())
      fields.push_back(llvm::cast<llvm::Constant>(field));
    fields[kFlags] = llvm::ConstantInt::get(fields[kFlags]->getType(), kManagedFlag);
    fields[kAddress] = llvm::Constant::getNullValue(variable.getType());
    fields[kPointer] = &pointer;
    entry.setInitializer(llvm::ConstantStruct::get(old->getType(), fields));
  }
}

/// It is defined wherever the variable was, and seen as widely.
llvm::GlobalVariable& makePointer(llvm::GlobalVariable& variable) {
  auto* pointer = llvm::cast<llvm::GlobalVariable>(variable.getParent()->getOrInsertGlobal(
      (variable.getName() + ".managed").str(), variable.getType()));
  if (!variable.isDeclaration())
    pointer->setInitializer(llvm::Constant::getNullValue(variable.getType()));
  pointer->setLinkage(variable.getLinkage());
  return *pointer;
}

/// What the runtime returned for the source's module, or for the whole program's.
llvm::Value* moduleHandleOf(llvm::Module& module) {
  if (llvm::Value* own = module.getNamedGlobal("__cuda_gpubin_handle")) return own;
  return module.getOrInsertGlobal("__lockstep_device_link",
                                  llvm::PointerType::getUnqual(module.getContext()));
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
                     builder.CreateLoad(type, moduleHandleOf(module)));
  builder.CreateBr(done);
  builder.SetInsertPoint(done);
  builder.CreateRet(builder.CreateLoad(type, &pointer));
  return accessor;
}

void redirectUses(llvm::GlobalVariable& variable, llvm::Function* accessor) {
  // clang's list of the other sources' symbols that host code uses adds nothing to those uses.
  if (auto* list = variable.getParent()->getNamedGlobal("__clang_gpu_used_external"))
    list->setInitializer(llvm::Constant::getNullValue(list->getValueType()));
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
  for (llvm::GlobalVariable* variable : takeManagedVariables(device)) {
    if (!variable->isDeclaration()) annotateForNvvm(*variable, "managed");
  }
}

void redirectManagedVariables(llvm::Module& host) {
  for (llvm::GlobalVariable* variable : takeManagedVariables(host)) {
    llvm::GlobalVariable& pointer = makePointer(*variable);
    changeRegisteringCall(*variable, pointer);
    changeTableEntry(*variable, pointer);
    redirectUses(*variable, makeAccessor(pointer));
    // Code that declares it as an ordinary variable then fails to link, and reads no stale copy.
    variable->eraseFromParent();
  }
}

}  // namespace lockstep::compiler
