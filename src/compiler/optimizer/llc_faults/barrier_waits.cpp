// Where a store reaches a barrier around a loop, llc 22 decides that the fence's waits are not
// needed before it has seen the end of the loop. So they are spelled out.
#include <llvm/IR/CFG.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include <set>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

bool isBarrier(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && call->getCalledFunction() != nullptr &&
         call->getCalledFunction()->getName() == "llvm.amdgcn.s.barrier";
}

const llvm::Value* writtenBy(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return store->getPointerOperand();
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction);
  return update != nullptr ? update->getPointerOperand() : nullptr;
}

/// The address spaces of the stores that reach `barrier` over a back edge, and pass no other.
std::set<unsigned> findCarriedStores(const llvm::Instruction& barrier,
                                     const llvm::DominatorTree& dominators) {
  std::set<unsigned> spaces;
  std::vector<std::pair<const llvm::Instruction*, bool>> pending{{&barrier, false}};
  std::set<std::pair<const llvm::Instruction*, bool>> seen;
  while (!pending.empty()) {
    const auto [end, carried] = pending.back();
    pending.pop_back();
    if (!seen.emplace(end, carried).second) continue;
    const llvm::Instruction* at = end->getPrevNode();
    for (; at != nullptr && !isBarrier(*at); at = at->getPrevNode()) {
      if (const llvm::Value* pointer = writtenBy(*at); pointer != nullptr && carried)
        spaces.insert(pointer->getType()->getPointerAddressSpace());
    }
    if (at != nullptr) continue;
    for (const llvm::BasicBlock* earlier : llvm::predecessors(end->getParent()))
      pending.emplace_back(earlier->getTerminator(),
                           carried || dominators.dominates(end->getParent(), earlier));
  }
  return spaces;
}

void insertAssembly(llvm::Instruction& before, const char* text) {
  auto* type = llvm::FunctionType::get(llvm::Type::getVoidTy(before.getContext()), false);
  llvm::CallInst::Create(llvm::InlineAsm::get(type, text, "~{memory}", true), "",
                         before.getIterator())
      ->setDebugLoc(before.getDebugLoc());
}

}  // namespace

void waitForStoresInLoops(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (llvm::none_of(llvm::instructions(function), isBarrier)) continue;
    const llvm::DominatorTree dominators(function);
    const llvm::StringRef gpu = function.getFnAttribute("target-cpu").getValueAsString();
    const bool hasSplitCounters = gpu.starts_with("gfx12");
    for (llvm::BasicBlock& block : function) {
      bool fenced = false;
      for (llvm::Instruction& instruction : block) {
        fenced |= llvm::isa<llvm::FenceInst>(instruction);
        if (!fenced || !isBarrier(instruction)) continue;
        const std::set<unsigned> spaces = findCarriedStores(instruction, dominators);
        if (spaces.contains(kGenericSpace) || spaces.contains(kSharedSpace))
          insertAssembly(instruction,
                         hasSplitCounters ? "s_wait_dscnt 0x0" : "s_waitcnt lgkmcnt(0)");
        // A block of gfx9 has one cache, which keeps its accesses in order.
        if (gpu.starts_with("gfx9")) continue;
        if (spaces.contains(kGenericSpace) || spaces.contains(kGlobalSpace))
          insertAssembly(instruction,
                         hasSplitCounters ? "s_wait_storecnt 0x0" : "s_waitcnt_vscnt null, 0x0");
      }
    }
  }
}

}  // namespace lockstep::compiler
