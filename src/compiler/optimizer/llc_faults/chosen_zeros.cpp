// llc finds the pattern only where a select's condition is the comparison itself.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

bool mayPickWrongZero(llvm::SelectInst& choice) {
  using namespace llvm::PatternMatch;
  auto* comparison = llvm::dyn_cast<llvm::FCmpInst>(choice.getCondition());
  llvm::Value* left = nullptr;
  llvm::Value* right = nullptr;
  const llvm::SelectPatternFlavor flavor = llvm::matchSelectPattern(&choice, left, right).Flavor;
  if (comparison == nullptr || (flavor != llvm::SPF_FMINNUM && flavor != llvm::SPF_FMAXNUM) ||
      choice.hasNoSignedZeros() || match(left, m_NonZeroFP()) || match(right, m_NonZeroFP()))
    return false;
  // `x > 0 ? x : 0` is a true maximum, and common.
  const llvm::Value* onTie = (comparison->getPredicate() & llvm::FCmpInst::FCMP_OEQ) != 0
                                 ? choice.getTrueValue()
                                 : choice.getFalseValue();
  return flavor == llvm::SPF_FMAXNUM ? !match(onTie, m_PosZeroFP()) : !match(onTie, m_NegZeroFP());
}

}  // namespace

void keepChoicesBetweenZeros(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* choice = llvm::dyn_cast<llvm::SelectInst>(&instruction);
      if (choice != nullptr && mayPickWrongZero(*choice))
        choice->setCondition(llvm::IRBuilder<>(choice).CreateFreeze(choice->getCondition()));
    }
  }
}

}  // namespace lockstep::compiler
