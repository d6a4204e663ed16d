#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::AtomicOrdering;

void fence(llvm::AtomicRMWInst& atomic) {
  const AtomicOrdering order = atomic.getOrdering();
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
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* atomic = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) fence(*atomic);
    }
  }
}

}  // namespace lockstep::compiler
