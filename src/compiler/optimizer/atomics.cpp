#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::AtomicOrdering;

template <class Atomic>
void fence(Atomic& atomic) {
  const AtomicOrdering order = atomic.getOrdering();
  if (!llvm::isStrongerThanMonotonic(order)) return;
  llvm::IRBuilder<> builder(&atomic);
  if (llvm::isReleaseOrStronger(order)) {
    builder.CreateFence(
        order == AtomicOrdering::SequentiallyConsistent ? order : AtomicOrdering::Release,
        atomic.getSyncScopeID());
  }
  if (llvm::isAcquireOrStronger(order)) {
    builder.SetInsertPoint(std::next(atomic.getIterator()));
    builder.CreateFence(AtomicOrdering::Acquire, atomic.getSyncScopeID());
  }
  atomic.setOrdering(AtomicOrdering::Monotonic);
}

}  // namespace

void keepLocalAtomics(llvm::Module& module) {
  auto* pointer = llvm::PointerType::get(module.getContext(), 0);
  auto* copy = llvm::InlineAsm::get(llvm::FunctionType::get(pointer, {pointer}, false),
                                    "mov.b64 $0, $1;", "=l,l", /*hasSideEffects=*/false);
  for (llvm::Function& function : module) {
    for (llvm::Instruction& atomic : llvm::instructions(function)) {
      if (!llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(atomic)) continue;
      llvm::Value* address = atomic.getOperand(0);
      if (!llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(address, 0))) continue;
      llvm::IRBuilder<> builder(&atomic);
      atomic.setOperand(0, builder.CreateCall(copy, builder.CreateAddrSpaceCast(address, pointer)));
    }
  }
}

void fenceAtomics(llvm::Module& module) {
  for (llvm::Function& function : module) {
    // Before sm_70 there are no ordered loads and stores either, and llc refuses them.
    const bool isOld = function.getFnAttribute("target-cpu").getValueAsString().starts_with("sm_6");
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) fence(*update);
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction); load && isOld) fence(*load);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction); store && isOld)
        fence(*store);
    }
  }
}

}  // namespace lockstep::compiler
