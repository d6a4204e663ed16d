#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {
namespace {

void moveToSpace(llvm::AllocaInst& old, unsigned space) {
  auto* moved = new llvm::AllocaInst(old.getAllocatedType(), space, old.getArraySize(),
                                     old.getAlign(), "", old.getIterator());
  moved->takeName(&old);
  // A lifetime marker must name an alloca itself, not a cast of one.
  for (llvm::User* user : llvm::make_early_inc_range(old.users())) {
    if (auto* marker = llvm::dyn_cast<llvm::LifetimeIntrinsic>(user)) marker->eraseFromParent();
  }
  old.replaceAllUsesWith(new llvm::AddrSpaceCastInst(moved, old.getType(), "", old.getIterator()));
  old.eraseFromParent();
}

}  // namespace

void placeAllocas(llvm::Module& module) {
  const unsigned space = module.getDataLayout().getAllocaAddrSpace();
  std::vector<llvm::AllocaInst*> misplaced;
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* slot = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (slot != nullptr && slot->getAddressSpace() == 0 && space != 0) misplaced.push_back(slot);
    }
  }
  for (llvm::AllocaInst* slot : misplaced) moveToSpace(*slot, space);
}

}  // namespace lockstep::compiler
