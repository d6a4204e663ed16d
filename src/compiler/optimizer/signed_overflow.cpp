// Signed integers wrap on a GPU, and kernels count on that in hashes and checksums. But like nvcc,
// LLVM must assume that indices and loop counters do not, or it can neither step through an array
// nor count a loop's trips. So only they keep the assumption. This reads clang's IR as it is before
// any optimisation, with each variable in memory.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using namespace llvm::PatternMatch;
using llvm::Instruction;
using llvm::Value;
using Values = llvm::SetVector<Value*>;

/// Whether this moves a loop's counter towards the bound that the loop's head tests, as `++i` does
/// in `for (; i < n; ++i)`.
bool stepsLoop(Instruction& step) {
  const Instruction* jump = step.getParent()->getTerminator();
  Value* counter = nullptr;
  Value* amount = nullptr;
  const bool adds = match(&step, m_Add(m_Load(m_Value(counter)), m_Value(amount)));
  if (!adds && !match(&step, m_Sub(m_Load(m_Value(counter)), m_Value(amount)))) return false;
  if (!jump->hasMetadata(llvm::LLVMContext::MD_loop) || !step.hasOneUse() ||
      !match(step.user_back(), m_Store(m_Value(), m_Specific(counter))))
    return false;
  const bool rises = adds != match(amount, m_Negative());
  return llvm::any_of(*jump->getSuccessor(0), [&](Instruction& test) {
    llvm::CmpPredicate relation;
    return match(&test, m_c_ICmp(relation, m_SExtOrSelf(m_Load(m_Specific(counter))), m_Value())) &&
           (rises ? llvm::ICmpInst::isLT(relation) || llvm::ICmpInst::isLE(relation)
                  : llvm::ICmpInst::isGT(relation) || llvm::ICmpInst::isGE(relation));
  });
}

bool formsIndices(const Value& value) {
  const auto* instruction = llvm::dyn_cast<Instruction>(&value);
  return instruction != nullptr &&
         llvm::is_contained<unsigned>({Instruction::Add, Instruction::Sub, Instruction::Mul,
                                       Instruction::Shl, Instruction::SExt, Instruction::PHI},
                                      instruction->getOpcode());
}

/// The values and variables that matter for more than an address.
Values findExposed(llvm::Function& function) {
  llvm::SmallPtrSet<const Value*, 16> variables;
  Values exposed;
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
    if (variable != nullptr && llvm::isAllocaPromotable(variable)) variables.insert(variable);
    const bool passesOn = formsIndices(instruction) || instruction.isLifetimeStartOrEnd() ||
                          llvm::isa<llvm::GetElementPtrInst>(instruction) ||
                          variables.contains(llvm::getLoadStorePointerOperand(&instruction));
    if (!passesOn) exposed.insert_range(instruction.operand_values());
  }
  for (size_t next = 0; next < exposed.size(); ++next) {
    Value* value = exposed[next];
    if (formsIndices(*value)) {
      exposed.insert_range(llvm::cast<Instruction>(value)->operand_values());
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(value)) {
      exposed.insert(load->getPointerOperand());
    } else if (variables.contains(value)) {
      for (llvm::User* user : value->users()) {
        if (auto* store = llvm::dyn_cast<llvm::StoreInst>(user))
          exposed.insert(store->getValueOperand());
      }
    }
  }
  return exposed;
}

}  // namespace

void wrapSignedArithmetic(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Value* value : findExposed(function)) {
      auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value);
      if (operation != nullptr && llvm::isa<llvm::OverflowingBinaryOperator>(operation) &&
          !stepsLoop(*operation))
        operation->setHasNoSignedWrap(false);
    }
  }
}

}  // namespace lockstep::compiler
