// For gfx11, llc 22 expands a trap into a loop at the end of the function. If the trap ends its
// block, llc goes on from that loop, and so never expands the pseudo-instructions of the blocks in
// between: an object then cannot be written, and assembly silently lacks them.
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {

void padTraps(llvm::Module& module) {
  llvm::Function* trap = llvm::Intrinsic::getDeclarationIfExists(&module, llvm::Intrinsic::trap);
  if (trap == nullptr) return;
  for (llvm::User* user : trap->users()) {
    auto* call = llvm::cast<llvm::Instruction>(user);
    llvm::IRBuilder<> builder(call->getNextNode());
    builder.CreateCall(llvm::InlineAsm::get(trap->getFunctionType(), "", "", true));
  }
}

}  // namespace lockstep::compiler
