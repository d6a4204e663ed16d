// To LLVM, a path on which an unset variable is tested or passed on cannot happen. On a GPU the
// variable is a register with something in it. So it gets some fixed value wherever the difference
// could show; elsewhere it stays undefined, which costs nothing.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

/// Whether an undefined operand of this instruction may be undefined behaviour, here or in another
/// function.
bool dependsOnItsOperands(const llvm::Instruction& instruction) {
  return instruction.isTerminator() || instruction.isIntDivRem() ||
         llvm::isa<llvm::CallBase, llvm::GetElementPtrInst>(instruction);
}

/// Not the filler in which a vector or a structure is built up, nor a shuffle's unused side.
bool holdsUnsetValue(const llvm::Use& use) {
  return llvm::isa<llvm::UndefValue>(use.get()) &&
         !llvm::isa<llvm::ShuffleVectorInst>(use.getUser()) &&
         !(llvm::isa<llvm::InsertValueInst, llvm::InsertElementInst>(use.getUser()) &&
           use.getOperandNo() == 0);
}

}  // namespace

void settleUnsetValues(llvm::Function& function) {
  llvm::SetVector<llvm::Instruction*> slice;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    if (dependsOnItsOperands(instruction)) slice.insert(&instruction);
  }
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  builder.SetCurrentDebugLocation({});
  for (size_t next = 0; next < slice.size(); ++next) {
    // A phi must have one value for all edges from a block.
    llvm::SmallDenseMap<llvm::Value*, llvm::Value*> settled;
    for (llvm::Use& use : slice[next]->operands()) {
      if (holdsUnsetValue(use)) {
        llvm::Value*& value = settled[use.get()];
        if (value == nullptr) value = builder.CreateFreeze(use.get());
        use.set(value);
      } else if (auto* source = llvm::dyn_cast<llvm::Instruction>(use.get());
                 source != nullptr && !llvm::isa<llvm::FreezeInst, llvm::AllocaInst>(source)) {
        slice.insert(source);
      }
    }
  }
}

}  // namespace lockstep::compiler
