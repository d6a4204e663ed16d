// llc traces each byte of an `or` back to its source, to make one v_perm_b32 of it all. Through an
// arithmetic shift it finds a byte of the operand even where only copies of the sign are.
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

using llvm::Instruction;

/// As far as llc traces.
constexpr unsigned kMostSteps = 6;

bool isPacked(const llvm::Value& value, unsigned steps = 0) {
  return steps <= kMostSteps && llvm::any_of(value.users(), [&](const llvm::User* user) {
           const auto& next = llvm::cast<Instruction>(*user);
           if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&next)) {
             return llvm::is_contained<unsigned>(
                 {llvm::Intrinsic::fshl, llvm::Intrinsic::fshr, llvm::Intrinsic::bswap},
                 call->getIntrinsicID());
           }
           const unsigned opcode = next.getOpcode();
           if (opcode == Instruction::Or || opcode == Instruction::InsertElement) return true;
           // These become an `or` where the operands share no bits.
           if (opcode == Instruction::Add || opcode == Instruction::Xor) return steps != 0;
           const bool movesBytes =
               next.isShift() || opcode == Instruction::And ||
               llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst, llvm::BitCastInst>(next);
           return movesBytes && isPacked(next, steps + 1);
         });
}

}  // namespace

void hideShiftedSigns(llvm::Module& module) {
  using namespace llvm::PatternMatch;
  for (llvm::Function& function : module) {
    for (Instruction& shift : llvm::instructions(function)) {
      uint64_t amount = 0;
      if (!match(&shift, m_AShr(m_Value(), m_ConstantInt(amount))) || amount % 8 != 0 ||
          !llvm::is_contained({16U, 32U, 64U}, shift.getType()->getScalarSizeInBits()) ||
          shift.getType()->isVectorTy() || !isPacked(shift))
        continue;
      llvm::IRBuilder<> builder(shift.getNextNode());
      llvm::Value* hidden = opaque(builder, &shift);
      shift.replaceUsesWithIf(hidden, [&](llvm::Use& use) { return use.getUser() != hidden; });
    }
  }
}

}  // namespace lockstep::compiler
