#include <llvm/Analysis/CycleAnalysis.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Instructions.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

/// The entries of the cycles that have several.
llvm::SmallVector<llvm::BasicBlock*> findRivalEntries(llvm::Function& function) {
  llvm::CycleInfo cycles;
  cycles.compute(function);
  llvm::SmallVector<llvm::BasicBlock*> entries;
  for (llvm::Cycle* outermost : cycles.toplevel_cycles()) {
    for (const llvm::Cycle* cycle : llvm::depth_first(outermost)) {
      if (!cycle->isReducible()) llvm::append_range(entries, cycle->entries());
    }
  }
  return entries;
}

void runOn(llvm::Module& module, const char* passes) { runLlvmPasses(module, passes, "", ""); }

}  // namespace

// LLVM's own pass for this is right if no branch has two entries as its targets. llc would undo
// the blocks that ensure it before it got there, so the pass runs here.
void giveCyclesOneEntry(llvm::Module& module) {
  const auto needsIt = [](llvm::Function& function) {
    return !function.isDeclaration() && !findRivalEntries(function).empty();
  };
  if (llvm::none_of(module, needsIt)) return;
  for (llvm::Function& function : module) {
    if (needsIt(function)) function.removeFnAttr(llvm::Attribute::OptimizeNone);
  }
  runOn(module, "function(lower-switch)");
  for (llvm::Function& function : module) {
    if (!needsIt(function)) continue;
    for (llvm::BasicBlock* entry : findRivalEntries(function)) {
      for (llvm::BasicBlock* source : llvm::to_vector(llvm::predecessors(entry))) {
        if (source->getSingleSuccessor() == nullptr &&
            llvm::is_contained(llvm::successors(source), entry))
          llvm::SplitBlockPredecessors(entry, source, "");
      }
    }
  }
  runOn(module, "function(fix-irreducible)");
}

void giveLoopsOneWayBack(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    const llvm::DominatorTree dominators(function);
    std::vector<std::pair<llvm::BasicBlock*, llvm::SmallSetVector<llvm::BasicBlock*, 4>>> groups;
    for (llvm::BasicBlock& header : function) {
      llvm::SmallSetVector<llvm::BasicBlock*, 4> latches, entries;
      for (llvm::BasicBlock* source : llvm::predecessors(&header))
        (dominators.dominates(&header, source) ? latches : entries).insert(source);
      if (latches.size() > 1) groups.emplace_back(&header, latches);
      if (!latches.empty() && entries.size() > 1) groups.emplace_back(&header, entries);
    }
    for (const auto& [header, sources] : groups)
      llvm::SplitBlockPredecessors(header, sources.getArrayRef(), "");
  }
}

// Only what a block hands directly to a phi of its one successor is moved. That is right where two
// arms alone meet there. Any other block gets an empty one after it, which llc removes later.
void separateElseBlocks(llvm::Module& module) {
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock* block : llvm::to_vector(llvm::make_pointer_range(function))) {
      llvm::BasicBlock* join = block->getSingleSuccessor();
      if (join == nullptr) continue;
      const auto isOwnValue = [&](const llvm::PHINode& phi) {
        const auto* value = llvm::dyn_cast<llvm::Instruction>(phi.getIncomingValueForBlock(block));
        return value != nullptr && value->getParent() == block;
      };
      const auto isArm = [&](const llvm::BasicBlock* arm) {
        return arm->getSingleSuccessor() == join && arm->getSinglePredecessor() != nullptr &&
               arm->getSinglePredecessor() == block->getSinglePredecessor();
      };
      if (llvm::any_of(join->phis(), isOwnValue) && !llvm::all_of(llvm::predecessors(join), isArm))
        block->splitBasicBlock(block->getTerminator());
    }
  }
}

}  // namespace lockstep::compiler
