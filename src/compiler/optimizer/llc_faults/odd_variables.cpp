#include <llvm/IR/Constants.h>

#include "compiler/optimizer/llc_faults/passes.h"

namespace lockstep::compiler {

void widenOddVariables(llvm::Module& module) {
  for (llvm::GlobalVariable& variable : module.globals()) {
    llvm::Type* type = variable.getValueType();
    if (!type->isIntegerTy() || !variable.hasInitializer()) continue;
    const unsigned bits = module.getDataLayout().getTypeAllocSizeInBits(type);
    if (bits == type->getIntegerBitWidth()) continue;
    llvm::Type* wide = llvm::Type::getIntNTy(module.getContext(), bits);
    const auto* number = llvm::dyn_cast<llvm::ConstantInt>(variable.getInitializer());
    variable.replaceInitializer(number != nullptr
                                    ? llvm::ConstantInt::get(wide, number->getValue().zext(bits))
                                    : llvm::UndefValue::get(wide));
  }
}

}  // namespace lockstep::compiler
