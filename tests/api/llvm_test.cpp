#include "lockstep/llvm.h"

#include <gmock/gmock.h>
#include <llvm/IR/IRBuilder.h>

#include "lockstep/device.h"

namespace lockstep {
namespace {

TEST(LlvmModule, RunsOnBothTargets) {
  llvm::LLVMContext context;
  llvm::Module module("answer", context);
  llvm::IRBuilder<> builder(context);
  auto* kernel = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), builder.getPtrTy(), false),
      llvm::Function::ExternalLinkage, "answer", module);
  kernel->addFnAttr("gpu_kernel");
  builder.SetInsertPoint(llvm::BasicBlock::Create(context, "", kernel));
  builder.CreateStore(builder.getInt32(42), kernel->getArg(0));
  builder.CreateRetVoid();

  for (const char* target : {"sm_80", "gfx1100"}) {
    const Compiled code = compile({toSource(module)}, Emit::Module, {.target = target});
    const Device device({.engine = Engine::JitOnly});
    const Buffer out = device.allocate(sizeof(int));
    device.load(code.bytes).launch("answer", {}, {out});
    EXPECT_THAT(out.download<int>(), testing::ElementsAre(42)) << target;
  }
}

}  // namespace
}  // namespace lockstep
