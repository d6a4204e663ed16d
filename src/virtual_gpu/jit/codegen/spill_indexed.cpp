#include "virtual_gpu/jit/codegen/spill_indexed.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

namespace lockstep::jit {

void spillIndexedVectors(llvm::Function& function) {
  llvm::DenseMap<llvm::Value*, llvm::Value*> copies;
  llvm::IRBuilder<> builder(function.getContext());
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    auto* read = llvm::dyn_cast<llvm::ExtractElementInst>(&instruction);
    if (read == nullptr || llvm::isa<llvm::Constant>(read->getIndexOperand())) continue;
    auto* vector = llvm::dyn_cast<llvm::Instruction>(read->getVectorOperand());
    if (vector == nullptr || vector->getParent() == read->getParent() ||
        read->getType()->getScalarSizeInBits() < 8)
      continue;
    llvm::Value*& copy = copies[vector];
    if (copy == nullptr) {
      builder.SetInsertPointPastAllocas(&function);
      llvm::AllocaInst* room = builder.CreateAlloca(vector->getType());
      room->setAlignment(llvm::Align(64));
      builder.SetInsertPoint(*vector->getInsertionPointAfterDef());
      builder.CreateAlignedStore(vector, copy = room, room->getAlign());
    }
    builder.SetInsertPoint(read);
    // An index that was poison must not become a stray address.
    const unsigned lanes = llvm::cast<llvm::FixedVectorType>(vector->getType())->getNumElements();
    llvm::Value* index =
        builder.CreateZExt(builder.CreateFreeze(read->getIndexOperand()), builder.getInt64Ty());
    llvm::Value* place = builder.CreateGEP(read->getType(), copy,
                                           builder.CreateURem(index, builder.getInt64(lanes)));
    read->replaceAllUsesWith(builder.CreateLoad(read->getType(), place));
    read->eraseFromParent();
  }
}

}  // namespace lockstep::jit
