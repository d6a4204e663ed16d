// Only a fused multiply-add may become v_fma_mix. llc also makes one of a plain product, and may
// find that product behind a select or a negation. It does not look past inline assembly.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {

void fenceRoundingToHalf(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& rounding : llvm::instructions(function)) {
      if (!llvm::isa<llvm::FPTruncInst>(rounding) ||
          !rounding.getType()->getScalarType()->isHalfTy())
        continue;
      llvm::Value* wide = rounding.getOperand(0);
      if (match(wide, llvm::PatternMatch::m_Intrinsic<llvm::Intrinsic::fma>())) continue;
      llvm::IRBuilder<> builder(&rounding);
      rounding.setOperand(0, opaque(builder, wide));
    }
  }
}

}  // namespace lockstep::compiler
