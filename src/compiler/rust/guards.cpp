// A guard is a branch to a panic, such as a bounds check. LLVM's pipeline gains from knowing that a
// panic never returns; afterwards the guards are given the shape that costs a GPU least.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/optimizer/passes.h"
#include "compiler/rust/guards.h"

namespace lockstep::compiler {
namespace {

/// A second guard is not worth waiting for beyond so many instructions.
constexpr size_t kMostBetweenGuards = 8;

/// The call that the block ends with, if it is a panic.
llvm::CallInst* panicIn(llvm::BasicBlock& block) {
  if (!llvm::isa<llvm::UnreachableInst>(block.getTerminator())) return nullptr;
  auto* call = llvm::dyn_cast_if_present<llvm::CallInst>(block.getTerminator()->getPrevNode());
  return call != nullptr && call->hasFnAttr(kPanicMark) ? call : nullptr;
}

/// Gives the branch a copy of a panic's block that others go to as well.
llvm::BasicBlock* ownCopy(llvm::BasicBlock& end, llvm::BasicBlock& from) {
  if (end.getSinglePredecessor() != nullptr) return &end;
  llvm::ValueToValueMapTy copies;
  llvm::BasicBlock* copy = llvm::CloneBasicBlock(&end, copies, "", end.getParent());
  for (llvm::PHINode& phi : end.phis()) {
    llvm::cast<llvm::Instruction>(copies[&phi])->eraseFromParent();
    copies[&phi] = phi.getIncomingValueForBlock(&from);
  }
  llvm::remapInstructionsInBlocks({copy}, copies);
  end.removePredecessor(&from);
  return copy;
}

/// Each is turned so that it goes to its panic if the condition holds.
llvm::MapVector<llvm::BasicBlock*, llvm::BranchInst*> findGuards(llvm::Function& function) {
  llvm::MapVector<llvm::BasicBlock*, llvm::BranchInst*> guards;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::depth_first(&function))) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    const bool failsIfTrue = panicIn(*branch->getSuccessor(0)) != nullptr;
    if (failsIfTrue == (panicIn(*branch->getSuccessor(1)) != nullptr)) continue;
    llvm::IRBuilder<> builder(branch);
    if (!failsIfTrue) llvm::InvertBranch(branch, builder);
    branch->setSuccessor(0, ownCopy(*branch->getSuccessor(0), *block));
    guards[block] = branch;
  }
  return guards;
}

bool canRunEarly(llvm::BasicBlock& block) {
  const auto body = llvm::make_range(block.begin(), block.getTerminator()->getIterator());
  return block.getSinglePredecessor() != nullptr && block.size() <= kMostBetweenGuards &&
         llvm::all_of(body, [](const llvm::Instruction& instruction) {
           return !instruction.mayReadOrWriteMemory() &&
                  llvm::isSafeToSpeculativelyExecute(&instruction);
         });
}

/// Tests both conditions with one branch; which of them held is asked only after it.
void absorb(llvm::BranchInst& first, llvm::BranchInst& second) {
  llvm::BasicBlock* block = first.getParent();
  llvm::BasicBlock* between = first.getSuccessor(1);
  llvm::BasicBlock* firstPanic = first.getSuccessor(0);
  llvm::BasicBlock* secondPanic = second.getSuccessor(0);
  // They were free to assume that the first guard had passed.
  for (llvm::Instruction& instruction : *between) {
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUBImplyingAttrsAndMetadata();
  }
  block->splice(first.getIterator(), between, between->begin(), second.getIterator());

  auto* choice = llvm::BasicBlock::Create(block->getContext(), "", block->getParent());
  llvm::IRBuilder<> builder(&first);
  llvm::Value* firstFails = first.getCondition();
  first.setCondition(builder.CreateLogicalOr(firstFails, second.getCondition()));
  builder.SetInsertPoint(choice);
  builder.CreateCondBr(firstFails, firstPanic, secondPanic);
  firstPanic->replacePhiUsesWith(block, choice);
  secondPanic->replacePhiUsesWith(between, choice);
  second.getSuccessor(1)->replacePhiUsesWith(between, block);
  first.setSuccessor(0, choice);
  first.setSuccessor(1, second.getSuccessor(1));
  between->eraseFromParent();
}

/// On AMD, lanes that leave a loop or a function early are switched off until all have left. That
/// costs masks on the common path, and delays the panic, perhaps for ever. So the whole wave
/// branches if any lane fails, and the panic is made to look as if it came back.
void branchAsWave(llvm::BranchInst& guard) {
  llvm::BasicBlock* panic = guard.getSuccessor(0);
  llvm::Function& function = *guard.getFunction();
  llvm::BasicBlock* join =
      llvm::SplitBlockPredecessors(guard.getSuccessor(1), {guard.getParent()}, "");
  auto* choice = llvm::BasicBlock::Create(guard.getContext(), "", &function);
  auto* back = llvm::BasicBlock::Create(guard.getContext(), "", &function);
  llvm::IRBuilder<>(choice).CreateCondBr(guard.getCondition(), panic, back);
  llvm::IRBuilder<> builder(back);
  // llc does not know that this stops the wave, but whatever reads its code does.
  builder.CreateCall(llvm::InlineAsm::get(llvm::FunctionType::get(builder.getVoidTy(), false),
                                          "s_trap 2", "", /*hasSideEffects=*/true));
  builder.CreateBr(join);
  panic->replacePhiUsesWith(guard.getParent(), choice);

  llvm::CallInst* call = panicIn(*panic);
  call->removeFnAttr(llvm::Attribute::NoReturn);
  call->getCalledFunction()->removeFnAttr(llvm::Attribute::NoReturn);
  llvm::ReplaceInstWithInst(panic->getTerminator(), llvm::BranchInst::Create(back));

  builder.SetInsertPoint(&guard);
  const bool isWide =
      function.getFnAttribute("target-features").getValueAsString().contains("+wavefrontsize64");
  guard.setCondition(builder.CreateIsNotNull(
      builder.CreateIntrinsic(builder.getIntNTy(isWide ? 64 : 32), llvm::Intrinsic::amdgcn_ballot,
                              {guard.getCondition()})));
  guard.setSuccessor(0, choice);
}

void shapeGuards(llvm::Function& function) {
  auto guards = findGuards(function);
  for (auto& [block, guard] : guards) {
    if (guard == nullptr) continue;
    guard->setMetadata(llvm::LLVMContext::MD_prof,
                       llvm::MDBuilder(function.getContext()).createUnlikelyBranchWeights());
    if (isAmd(*function.getParent())) {
      branchAsWave(*guard);
      continue;
    }
    for (auto second = guards.find(guard->getSuccessor(1));
         second != guards.end() && canRunEarly(*second->first);
         second = guards.find(guard->getSuccessor(1))) {
      absorb(*guard, *std::exchange(second->second, nullptr));
    }
  }
}

}  // namespace

void shapePanicGuards(llvm::Module& module) {
  const auto panics = [](const llvm::Function& function) {
    return function.hasFnAttribute(kPanicMark);
  };
  if (llvm::none_of(module, panics)) return;
  for (llvm::Function& function : module) {
    if (!function.isDeclaration()) shapeGuards(function);
  }
}

}  // namespace lockstep::compiler
