// llc looks for constants in an index, to make them the instruction's offset. It follows a
// truncation that is then extended as if nothing could wrap there. It does not look past a freeze.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::Instruction;

bool isFollowed(const llvm::Value* value) {
  const auto* instruction = llvm::dyn_cast<Instruction>(value);
  return instruction != nullptr &&
         llvm::is_contained<unsigned>(
             {Instruction::Add, Instruction::Sub, Instruction::Or, Instruction::Xor,
              Instruction::SExt, Instruction::ZExt, Instruction::Trunc},
             instruction->getOpcode());
}

void hideIn(llvm::Function& function) {
  llvm::SetVector<Instruction*> parts;
  for (Instruction& instruction : llvm::instructions(function)) {
    if (llvm::isa<llvm::GetElementPtrInst>(instruction)) parts.insert(&instruction);
  }
  for (size_t next = 0; next < parts.size(); ++next) {
    for (llvm::Use& operand : parts[next]->operands()) {
      if (!isFollowed(operand)) continue;
      if (!llvm::isa<llvm::TruncInst>(parts[next])) {
        parts.insert(llvm::cast<Instruction>(operand));
      } else {
        operand.set(llvm::IRBuilder<>(parts[next]).CreateFreeze(operand));
      }
    }
  }
}

}  // namespace

void hideTruncatedIndices(llvm::Module& module) {
  for (llvm::Function& function : module) hideIn(function);
}

void allowNegativeIndices(llvm::Module& module) {
  const auto isWrappingSum = [](const llvm::Value* index) {
    while (llvm::isa<llvm::SExtInst, llvm::TruncInst>(index))
      index = llvm::cast<Instruction>(index)->getOperand(0);
    const auto* sum = llvm::dyn_cast<llvm::AddOperator>(index);
    return sum != nullptr && !sum->hasNoSignedWrap() && sum->getType()->getScalarSizeInBits() < 64;
  };
  for (llvm::Function& function : module) {
    for (Instruction& instruction : llvm::instructions(function)) {
      auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (address != nullptr && llvm::any_of(address->indices(), isWrappingSum))
        address->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
    }
  }
}

}  // namespace lockstep::compiler
