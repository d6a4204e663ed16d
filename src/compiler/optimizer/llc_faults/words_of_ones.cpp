// The fold happens after a wide value has been split into registers, so only there can a constant
// word be left for it. Inline assembly hides the constant.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Support/KnownBits.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

constexpr unsigned kWordBits = 32;

bool hasWordOfOnes(const llvm::Value& value, const llvm::DataLayout& layout) {
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(value.getType());
  const unsigned count = vector != nullptr ? vector->getNumElements() : 1;
  const unsigned bits = value.getType()->getScalarSizeInBits();
  llvm::APInt ones(count * bits, 0);
  for (unsigned index = 0; index < count; ++index) {
    const llvm::APInt element = llvm::APInt::getOneBitSet(count, index);
    ones.insertBits(llvm::computeKnownBits(&value, element, llvm::SimplifyQuery(layout)).One,
                    index * bits);
  }
  for (unsigned start = 0; start + kWordBits <= count * bits; start += kWordBits) {
    if (ones.extractBits(kWordBits, start).isAllOnes()) return true;
  }
  return false;
}

}  // namespace

void hideWordsOfOnes(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      llvm::Type* type = instruction.getType();
      if (instruction.getOpcode() != llvm::Instruction::Or) continue;
      const unsigned bits = type->getPrimitiveSizeInBits();
      if (bits <= kWordBits || bits % kWordBits != 0 || bits > 8 * kWordBits) continue;
      for (llvm::Use& operand : instruction.operands()) {
        if (llvm::isa<llvm::Constant>(operand) || !hasWordOfOnes(*operand, module.getDataLayout()))
          continue;
        llvm::IRBuilder<> builder(&instruction);
        llvm::Type* words = llvm::FixedVectorType::get(builder.getInt32Ty(), bits / kWordBits);
        operand.set(
            builder.CreateBitCast(opaque(builder, builder.CreateBitCast(operand, words)), type));
      }
    }
  }
}

}  // namespace lockstep::compiler
