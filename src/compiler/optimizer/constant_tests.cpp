#include <llvm/IR/IRBuilder.h>

#include "compiler/optimizer/passes.h"

namespace lockstep::compiler {

void lowerConstantTests(llvm::Module& module) {
  llvm::Function* test = module.getFunction("__lockstep_is_constant");
  if (test == nullptr || !test->isDeclaration()) return;
  test->setLinkage(llvm::GlobalValue::InternalLinkage);
  llvm::IRBuilder<> builder(llvm::BasicBlock::Create(module.getContext(), "", test));
  llvm::Value* address = builder.CreatePtrToInt(test->getArg(0), builder.getInt64Ty());
  llvm::Value* found = builder.getFalse();
  for (llvm::GlobalVariable& variable : module.globals()) {
    // The host can set only those that the source calls __constant__.
    if (variable.getAddressSpace() != kConstantSpace || !variable.isExternallyInitialized())
      continue;
    llvm::Value* offset =
        builder.CreateSub(address, builder.CreatePtrToInt(&variable, builder.getInt64Ty()));
    const uint64_t bytes = module.getDataLayout().getTypeAllocSize(variable.getValueType());
    found = builder.CreateOr(builder.CreateICmpULT(offset, builder.getInt64(bytes)), found);
  }
  builder.CreateRet(found);
}

}  // namespace lockstep::compiler
