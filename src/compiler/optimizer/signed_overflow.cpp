// Signed integers wrap on a GPU, and kernels count on that in hashes and checksums. But like nvcc,
// LLVM must assume that indices and loop counters do not, or it can neither step through an array
// nor count a loop's trips. So only they keep the assumption. The first step reads clang's IR as it
// is before any optimisation, with each variable in memory.
#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

using namespace llvm::PatternMatch;
using llvm::Instruction;
using llvm::Value;
using Values = llvm::SetVector<Value*>;

constexpr const char* kWrapsMark = "lockstep.wraps";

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

/// Makes `p[a + b]` into `(p + a)[b]`, and adds both steps to `pending`. Once a loop is unrolled,
/// its copies then share their terms. LLVM would reorder the sum, and forget that it does not
/// overflow.
void splitSum(llvm::GetElementPtrInst& step,
              llvm::SmallVectorImpl<llvm::GetElementPtrInst*>& pending) {
  Instruction* sum = nullptr;
  if (step.getNumIndices() != 1 || !match(step.getOperand(1), m_SExt(m_Instruction(sum))) ||
      !match(sum, m_NSWAdd(m_Value(), m_Value())) || !sum->hasMetadata(kWrapsMark) ||
      !sum->hasOneUse())
    return;
  const auto widened = [&](unsigned term) {
    return llvm::CastInst::CreateSExtOrBitCast(sum->getOperand(term), step.getOperand(1)->getType(),
                                               "", step.getIterator());
  };
  Value* first = widened(0);
  auto* inner = llvm::GetElementPtrInst::Create(
      step.getSourceElementType(), step.getPointerOperand(), first, "", step.getIterator());
  Value* old = step.getOperand(1);
  step.setOperand(1, widened(1));
  step.setOperand(0, inner);
  step.setNoWrapFlags(llvm::GEPNoWrapFlags::none());
  llvm::RecursivelyDeleteTriviallyDeadInstructions(old);
  pending.append({inner, &step});
}

}  // namespace

void wrapSignedArithmetic(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (Value* value : findExposed(function)) {
      auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(value);
      if (operation == nullptr || !llvm::isa<llvm::OverflowingBinaryOperator>(operation) ||
          !operation->hasNoSignedWrap() || stepsLoop(*operation))
        continue;
      operation->setHasNoSignedWrap(false);
      operation->setMetadata(kWrapsMark, llvm::MDNode::get(module.getContext(), {}));
    }
  }
}

void unwrapIndices(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const Values exposed = findExposed(function);
    llvm::SmallVector<llvm::GetElementPtrInst*> steps;
    for (Instruction& instruction : llvm::instructions(function)) {
      if (instruction.hasMetadata(kWrapsMark) && !exposed.contains(&instruction))
        instruction.setHasNoSignedWrap();
      if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) steps.push_back(step);
    }
    while (!steps.empty()) splitSum(*steps.pop_back_val(), steps);
    for (Instruction& instruction : llvm::instructions(function))
      instruction.setMetadata(kWrapsMark, nullptr);
  }
}

}  // namespace lockstep::compiler
