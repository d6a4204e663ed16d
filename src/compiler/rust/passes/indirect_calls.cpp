// The module is the whole program, so a call through a pointer can reach only a function of its
// type whose address is taken. Each of those gets a number for an address, and the call becomes a
// switch. llc then knows the stack's size, and the JIT can take `dyn` and `core::fmt`.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/rust/passes/steps.h"

namespace lockstep::compiler::rust {
namespace {

struct Callee {
  llvm::Function* function;
  llvm::ConstantInt* number;
  bool isInTable;
};

/// rustc marks the loads from a vtable. Such a call cannot reach a function that is in no table.
bool readsVtable(const llvm::CallInst& call) {
  const auto* load = llvm::dyn_cast<llvm::LoadInst>(call.getCalledOperand());
  return load != nullptr && load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
}

std::vector<Callee> numberFunctions(llvm::Module& module) {
  std::vector<Callee> callees;
  for (llvm::Function& function : module) {
    function.removeDeadConstantUsers();
    if (!function.hasAddressTaken()) continue;
    auto* number = llvm::ConstantInt::get(llvm::Type::getInt64Ty(module.getContext()),
                                          16 * (callees.size() + 1));
    callees.push_back(
        {&function, number, llvm::any_of(function.users(), llvm::IsaPred<llvm::Constant>)});
    function.replaceUsesWithIf(llvm::ConstantExpr::getIntToPtr(number, function.getType()),
                               [](llvm::Use& use) {
                                 const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
                                 return call == nullptr || !call->isCallee(&use);
                               });
  }
  return callees;
}

void resolve(llvm::CallInst& call, const std::vector<Callee>& callees) {
  llvm::LLVMContext& context = call.getContext();
  llvm::BasicBlock* before = call.getParent();
  llvm::BasicBlock* after = before->splitBasicBlock(&call);
  before->getTerminator()->eraseFromParent();
  llvm::IRBuilder<> builder(&call);
  llvm::PHINode* result = call.use_empty() ? nullptr : builder.CreatePHI(call.getType(), 0);
  const auto startBlock = [&] {
    builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", before->getParent(), after));
    return builder.GetInsertBlock();
  };

  llvm::BasicBlock* stray = startBlock();
  builder.CreateIntrinsic(llvm::Intrinsic::trap, {});
  builder.CreateUnreachable();
  builder.SetInsertPoint(before);
  llvm::SwitchInst* choice = builder.CreateSwitch(
      builder.CreatePtrToInt(call.getCalledOperand(), builder.getInt64Ty()), stray);
  for (const Callee& callee : callees) {
    if (callee.function->getFunctionType() != call.getFunctionType()) continue;
    if (readsVtable(call) && !callee.isInTable) continue;
    choice->addCase(callee.number, startBlock());
    auto* direct = llvm::cast<llvm::CallInst>(builder.Insert(call.clone()));
    direct->setCalledOperand(callee.function);
    builder.CreateBr(after);
    if (result != nullptr) result->addIncoming(direct, direct->getParent());
  }
  if (result != nullptr) {
    call.replaceAllUsesWith(result);
    if (choice->getNumCases() == 0) {
      result->replaceAllUsesWith(llvm::PoisonValue::get(call.getType()));
      result->eraseFromParent();
    }
  }
  call.eraseFromParent();
}

}  // namespace

void resolveIndirectCalls(llvm::Module& module) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
      if (call != nullptr && call->isIndirectCall()) calls.push_back(call);
    }
  }
  const std::vector<Callee> callees = numberFunctions(module);
  for (llvm::CallInst* call : calls) resolve(*call, callees);
}

}  // namespace lockstep::compiler::rust
