#include <llvm/IR/IRBuilder.h>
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
