// InstCombine takes an integer with few significant bits to be exact as a half, however large it
// is, and drops the conversion where the half is widened again. It does not look past a fence.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {

void fenceConversionsToHalf(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& cast : llvm::instructions(function)) {
      // A conversion to a float that is then rounded to a half is merged into one of these.
      if (!llvm::isa<llvm::UIToFPInst, llvm::SIToFPInst, llvm::FPTruncInst>(cast) ||
          !cast.getType()->getScalarType()->isHalfTy())
        continue;
      llvm::IRBuilder<> builder(cast.getNextNode());
      llvm::CallInst* fence = builder.CreateArithmeticFence(&cast, cast.getType());
      cast.replaceUsesWithIf(fence, [&](llvm::Use& use) { return use.getUser() != fence; });
    }
  }
}

void removeFences(llvm::Module& module) {
  replaceInstructions(module, [](llvm::Instruction& instruction) -> llvm::Value* {
    const auto* fence = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (fence == nullptr || fence->getIntrinsicID() != llvm::Intrinsic::arithmetic_fence ||
        !fence->getType()->getScalarType()->isHalfTy())
      return nullptr;
    return fence->getArgOperand(0);
  });
}

}  // namespace lockstep::compiler
