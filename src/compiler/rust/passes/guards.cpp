// A guard is a branch to a panic, such as a bounds check. LLVM's pipeline gains from knowing that a
// panic never returns; afterwards the guards are given the shape that costs a GPU least.
#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicsAMDGPU.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "compiler/optimizer/passes.h"
#include "compiler/rust/passes/guards.h"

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

using Blocks = llvm::SmallPtrSet<llvm::BasicBlock*, 16>;

/// The blocks from which every way leads straight to a panic.
Blocks findDoomedBlocks(llvm::Function& function) {
  Blocks doomed;
  const auto isDoomed = [&](llvm::BasicBlock* block) { return doomed.contains(block); };
  for (llvm::BasicBlock* block : llvm::post_order(&function)) {
    const bool fails = llvm::succ_empty(block) ? panicIn(*block) != nullptr
                                               : llvm::all_of(llvm::successors(block), isDoomed);
    if (fails) doomed.insert(block);
  }
  return doomed;
}

/// Gives the branch at the end of `from` its own copy of `start` and of all that can follow it.
llvm::BasicBlock* ownCopy(llvm::BasicBlock& start, llvm::BasicBlock& from) {
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::depth_first(&start))) {
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", from.getParent()));
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  for (llvm::BasicBlock* block : blocks) {
    for (llvm::PHINode& phi : block->phis()) {
      const auto isGone = [&](unsigned edge) {
        llvm::BasicBlock* source = phi.getIncomingBlock(edge);
        return block == blocks.front() ? source != &from : !llvm::is_contained(blocks, source);
      };
      phi.removeIncomingValueIf(isGone);
    }
  }
  start.removePredecessor(&from, /*KeepOneInputPHIs=*/true);
  return blocks.front();
}

/// Each is turned so that it goes to its panics if the condition holds, and shares them with none.
llvm::MapVector<llvm::BasicBlock*, llvm::BranchInst*> findGuards(llvm::Function& function) {
  const Blocks doomed = findDoomedBlocks(function);
  llvm::MapVector<llvm::BasicBlock*, llvm::BranchInst*> guards;
  for (llvm::BasicBlock* block : llvm::to_vector(llvm::depth_first(&function))) {
    auto* branch = llvm::dyn_cast<llvm::BranchInst>(block->getTerminator());
    if (branch == nullptr || !branch->isConditional()) continue;
    const bool failsIfTrue = doomed.contains(branch->getSuccessor(0));
    if (failsIfTrue == doomed.contains(branch->getSuccessor(1))) continue;
    llvm::IRBuilder<> builder(branch);
    if (!failsIfTrue) llvm::InvertBranch(branch, builder);
    branch->setSuccessor(0, ownCopy(*branch->getSuccessor(0), *block));
    guards[block] = branch;
  }
  llvm::EliminateUnreachableBlocks(function, nullptr, /*KeepOneInputPHIs=*/true);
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

  for (llvm::BasicBlock* block : llvm::to_vector(llvm::depth_first(panic))) {
    llvm::CallInst* call = panicIn(*block);
    if (call == nullptr) continue;
    call->removeFnAttr(llvm::Attribute::NoReturn);
    call->getCalledFunction()->removeFnAttr(llvm::Attribute::NoReturn);
    llvm::ReplaceInstWithInst(block->getTerminator(), llvm::BranchInst::Create(back));
  }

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

/// On NVIDIA, llc writes `exit` where a function cannot get. That would look like a way past a
/// panic.
void trapWhereUnreachable(llvm::Function& function) {
  for (llvm::BasicBlock& block : function) {
    llvm::Instruction* end = block.getTerminator();
    if (!llvm::isa<llvm::UnreachableInst>(end)) continue;
    const auto* call = llvm::dyn_cast_if_present<llvm::CallInst>(end->getPrevNode());
    if (call != nullptr && call->doesNotReturn()) continue;
    llvm::IRBuilder<>(end).CreateIntrinsic(llvm::Intrinsic::trap, {});
  }
}

}  // namespace

void shapePanicGuards(llvm::Module& module) {
  const auto panics = [](const llvm::Function& function) {
    return function.hasFnAttribute(kPanicMark);
  };
  if (llvm::none_of(module, panics)) return;
  // A `match` may hold a guard too. llc would do this anyway.
  if (isAmd(module)) runLlvmPasses(module, "function(lower-switch)", "", "");
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    shapeGuards(function);
    if (!isAmd(module) && !isKernel(function)) trapWhereUnreachable(function);
  }
}

}  // namespace lockstep::compiler
