// `Option<&T>` is a pointer that may be null, so every iterator and every `get` tests for null.
// Without optimisation rustc does not say which pointers are references, and LLVM cannot see
// through a change of address space. These tests are settled by where their pointers come from.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>

#include "compiler/rust/passes/steps.h"

namespace lockstep::compiler::rust {
namespace {

bool isNeverNull(const llvm::Value& source) {
  if (const auto* parameter = llvm::dyn_cast<llvm::Argument>(&source)) {
    return parameter->hasNonNullAttr();
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&source)) {
    return call->getCalledOperand()->getName() == "lockstep_dynamic_shared";
  }
  const auto* global = llvm::dyn_cast<llvm::GlobalValue>(&source);
  return global != nullptr ? !global->isDeclaration() : llvm::isa<llvm::AllocaInst>(source);
}

/// An offset makes no pointer to an object null. If it stays in bounds, it leaves a null one so.
llvm::Value* sourceOf(llvm::Value* pointer) {
  llvm::Value* object = llvm::getUnderlyingObject(pointer);
  return isNeverNull(*object) ? object : pointer->stripInBoundsOffsets();
}

bool hasKnownSources(llvm::Value* pointer, llvm::SmallPtrSetImpl<llvm::Value*>& seen) {
  llvm::Value* source = sourceOf(pointer);
  if (!seen.insert(source).second) return true;
  const auto isKnown = [&](llvm::Value* choice) { return hasKnownSources(choice, seen); };
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(source)) {
    return llvm::all_of(phi->incoming_values(), isKnown);
  }
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(source)) {
    return isKnown(select->getTrueValue()) && isKnown(select->getFalseValue());
  }
  return isNeverNull(*source) || llvm::isa<llvm::ConstantPointerNull, llvm::UndefValue>(source);
}

/// Makes a flag that takes the same ways through the function as the pointer.
llvm::Value* isNull(llvm::Value* pointer, llvm::DenseMap<llvm::Value*, llvm::Value*>& flags) {
  llvm::Value* source = sourceOf(pointer);
  if (llvm::Value* flag = flags.lookup(source)) return flag;
  if (auto* phi = llvm::dyn_cast<llvm::PHINode>(source)) {
    llvm::IRBuilder<> builder(phi);
    llvm::PHINode* flag = builder.CreatePHI(builder.getInt1Ty(), phi->getNumIncomingValues());
    flags[source] = flag;
    for (llvm::Use& use : phi->incoming_values()) {
      flag->addIncoming(isNull(use, flags), phi->getIncomingBlock(use));
    }
    return flag;
  }
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(source)) {
    llvm::Value* ifTrue = isNull(select->getTrueValue(), flags);
    llvm::Value* ifFalse = isNull(select->getFalseValue(), flags);
    llvm::Value* flag =
        llvm::IRBuilder<>(select).CreateSelect(select->getCondition(), ifTrue, ifFalse);
    return flags[source] = flag;
  }
  return llvm::ConstantInt::getBool(source->getContext(), !isNeverNull(*source));
}

}  // namespace

void settleNullChecks(llvm::Module& module) {
  for (llvm::Function& function : module) {
    llvm::DenseMap<llvm::Value*, llvm::Value*> flags;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* test = llvm::dyn_cast<llvm::ICmpInst>(&instruction);
      llvm::SmallPtrSet<llvm::Value*, 8> seen;
      if (test == nullptr || !test->isEquality() ||
          !llvm::isa<llvm::ConstantPointerNull>(test->getOperand(1)) ||
          !hasKnownSources(test->getOperand(0), seen)) {
        continue;
      }
      llvm::Value* flag = isNull(test->getOperand(0), flags);
      const bool asksForNull = test->getPredicate() == llvm::ICmpInst::ICMP_EQ;
      test->replaceAllUsesWith(asksForNull ? flag : llvm::IRBuilder<>(test).CreateNot(flag));
    }
  }
}

}  // namespace lockstep::compiler::rust
