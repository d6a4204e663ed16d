#include <llvm/IR/InstIterator.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {
namespace {

/// Stops at the first source that is not null, which is nearly always one of the first.
bool isAlwaysNull(const llvm::Value* pointer, llvm::SmallPtrSetImpl<const llvm::Value*>& seen) {
  if (llvm::isa<llvm::ConstantPointerNull, llvm::UndefValue>(pointer)) return true;
  if (!llvm::isa<llvm::PHINode, llvm::SelectInst>(pointer)) return false;
  return !seen.insert(pointer).second ||
         llvm::all_of(llvm::cast<llvm::User>(pointer)->operand_values(),
                      [&](const llvm::Value* source) {
                        return !source->getType()->isPointerTy() || isAlwaysNull(source, seen);
                      });
}

}  // namespace

void settleChoicesAmongNulls(llvm::Function& function) {
  for (llvm::Instruction& choice : llvm::instructions(function)) {
    llvm::SmallPtrSet<const llvm::Value*, 8> seen;
    if (choice.getType()->isPointerTy() && isAlwaysNull(&choice, seen))
      choice.replaceAllUsesWith(llvm::Constant::getNullValue(choice.getType()));
  }
}

}  // namespace lockstep::compiler
