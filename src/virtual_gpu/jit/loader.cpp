#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include "support/error.h"
#include "virtual_gpu/jit/backend.h"
#include "virtual_gpu/jit/pipeline.h"
#include "virtual_gpu/jit/runtime/helpers.h"
#include "virtual_gpu/jit/runtime/runner.h"

namespace lockstep::jit {
namespace {

void check(llvm::Error error) {
  if (error) fail("its code cannot be loaded: {}", llvm::toString(std::move(error)));
}

template <class Result>
Result checked(llvm::Expected<Result> result) {
  if (!result) check(result.takeError());
  return std::move(*result);
}

class LoadedKernel final : public engine::RunnableKernel {
 public:
  LoadedKernel(const ir::Program& program, const std::string& object)
      : linker_(checked(llvm::orc::LLJITBuilder()
                            .setPlatformSetUp(llvm::orc::setUpInactivePlatform)
                            .create())) {
    llvm::orc::SymbolMap helpers;
    for (const HelperSymbol& helper : helperSymbols()) {
      helpers[linker_->mangleAndIntern(helper.name)] = {
          llvm::orc::ExecutorAddr(reinterpret_cast<uint64_t>(helper.function)),
          llvm::JITSymbolFlags::Exported | llvm::JITSymbolFlags::Callable};
    }
    check(linker_->getMainJITDylib().define(llvm::orc::absoluteSymbols(std::move(helpers))));
    check(linker_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
    code_ = {checked(linker_->lookup(kEntrySymbol)).toPtr<KernelEntry*>(),
             checked(linker_->lookup(kLayoutSymbol)).toPtr<const KernelLayout*>(), &program};
    program_ = withWaveWidth(program, code_.layout->lanes);
  }

  std::unique_ptr<engine::SingleBlockRunner> newBlockRunner(
      const engine::Launch& launch) const override {
    return std::make_unique<Runner>(program_, code_, launch);
  }

 private:
  ir::Program program_;
  std::unique_ptr<llvm::orc::LLJIT> linker_;
  Code code_;
};

}  // namespace

std::unique_ptr<engine::RunnableKernel> loadObject(const ir::Program& program,
                                                   const std::string& object) {
  return std::make_unique<LoadedKernel>(program, object);
}

}  // namespace lockstep::jit
