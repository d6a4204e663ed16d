#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>
#include <llvm/TargetParser/Host.h>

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

class NoCompiler final : public llvm::orc::IRCompileLayer::IRCompiler {
 public:
  NoCompiler() : IRCompiler({}) {}

  llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>> operator()(
      llvm::Module& /*module*/) override {
    return llvm::createStringError("this linker takes only objects");
  }
};

/// It is told the triple and given no compiler, or else it would study the processor.
std::unique_ptr<llvm::orc::LLJIT> makeLinker() {
  using namespace llvm::orc;
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  return checked(LLJITBuilder()
                     .setJITTargetMachineBuilder(JITTargetMachineBuilder(triple))
                     .setDataLayout(llvm::DataLayout(triple.computeDataLayout()))
                     .setCompileFunctionCreator([](const JITTargetMachineBuilder&) {
                       return std::make_unique<NoCompiler>();
                     })
                     .setPlatformSetUp(setUpInactivePlatform)
                     .create());
}

class LoadedKernel final : public engine::RunnableKernel {
 public:
  LoadedKernel(const ir::Program& program, const std::string& object,
               std::optional<Resumption> resumption)
      : resumption_(std::move(resumption)), linker_(makeLinker()) {
    llvm::orc::SymbolMap helpers;
    for (const HelperSymbol& helper : helperSymbols()) {
      helpers[linker_->mangleAndIntern(helper.name)] = {
          llvm::orc::ExecutorAddr(reinterpret_cast<uint64_t>(helper.function)),
          llvm::JITSymbolFlags::Exported | llvm::JITSymbolFlags::Callable};
    }
    check(linker_->getMainJITDylib().define(llvm::orc::absoluteSymbols(std::move(helpers))));
    check(linker_->addObjectFile(llvm::MemoryBuffer::getMemBufferCopy(object)));
    code_ = {.entries = std::vector<KernelEntry*>(program.functions.size()),
             .layout = checked(linker_->lookup(kLayoutSymbol)).toPtr<const KernelLayout*>(),
             .source = &program};
    findEntry(0);
    for (const WaitPoint& point :
         std::span(code_.layout->waitPoints(), code_.layout->waitPointCount)) {
      code_.hasRoutines |= point.kind == WaitPoint::Kind::Call;
      if (point.kind == WaitPoint::Kind::Call) findEntry(point.detail);
    }
    program_ = withWaveWidth(program, code_.layout->lanes);
  }

  std::unique_ptr<engine::SingleBlockRunner> newBlockRunner(
      const engine::Launch& launch) const override {
    return std::make_unique<Runner>(program_, code_, launch);
  }

  std::unique_ptr<engine::BlockRunner> takeOver(const engine::Launch& launch,
                                                const engine::PausedBlock& block) const override {
    if (!resumption_) return nullptr;
    auto parameters = packParameters(*resumption_, program_, block, launch.block);
    if (!parameters) return nullptr;
    auto runner = std::make_unique<Runner>(program_, code_, launch);
    runner->takeOver(block, std::move(*parameters));
    return runner;
  }

  const Resumption* resumption() const { return resumption_ ? &*resumption_ : nullptr; }

 private:
  void findEntry(uint32_t function) {
    code_.entries[function] = checked(linker_->lookup(entrySymbol(function))).toPtr<KernelEntry*>();
  }

  std::optional<Resumption> resumption_;
  ir::Program program_;
  std::unique_ptr<llvm::orc::LLJIT> linker_;
  Code code_;
};

}  // namespace

std::unique_ptr<engine::RunnableKernel> loadObject(const ir::Program& program,
                                                   const std::string& object,
                                                   std::optional<Resumption> resumption) {
  return std::make_unique<LoadedKernel>(program, object, std::move(resumption));
}

const Resumption* resumptionOf(const engine::RunnableKernel* kernel) {
  const auto* loaded = dynamic_cast<const LoadedKernel*>(kernel);
  return loaded != nullptr ? loaded->resumption() : nullptr;
}

}  // namespace lockstep::jit
