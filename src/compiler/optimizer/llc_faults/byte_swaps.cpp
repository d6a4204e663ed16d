// Without optimisation, llc 22 copies only 16 bits of each half of a 64-bit byte swap for gfx1100.
// It compiles swaps of 32-bit words correctly, and to the same instructions.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

llvm::Value* swapByWords(llvm::IRBuilder<>& builder, llvm::Value* value) {
  llvm::Type* type = value->getType();
  const unsigned bits = type->getScalarSizeInBits();
  const unsigned words = llvm::divideCeil(bits, 32);
  llvm::Type* padded = type->getWithNewBitWidth(32 * words);
  const unsigned allWords = padded->getPrimitiveSizeInBits() / 32;
  llvm::Value* pieces =
      builder.CreateBitCast(builder.CreateZExt(value, padded),
                            llvm::FixedVectorType::get(builder.getInt32Ty(), allWords));
  std::vector<int> reversed(allWords);
  for (unsigned word = 0; word < allWords; ++word) {
    reversed[word] = word / words * words + (words - 1 - word % words);
  }
  pieces = builder.CreateUnaryIntrinsic(llvm::Intrinsic::bswap, pieces);
  llvm::Value* whole = builder.CreateBitCast(builder.CreateShuffleVector(pieces, reversed), padded);
  return builder.CreateTrunc(builder.CreateLShr(whole, 32 * words - bits), type);
}

}  // namespace

void splitByteSwaps(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& each : llvm::make_early_inc_range(llvm::instructions(function))) {
      auto* swap = llvm::dyn_cast<llvm::IntrinsicInst>(&each);
      if (swap == nullptr || swap->getIntrinsicID() != llvm::Intrinsic::bswap ||
          swap->getType()->getScalarSizeInBits() <= 32) {
        continue;
      }
      llvm::IRBuilder<> builder(swap);
      swap->replaceAllUsesWith(swapByWords(builder, swap->getArgOperand(0)));
      swap->eraseFromParent();
    }
  }
}

}  // namespace lockstep::compiler
