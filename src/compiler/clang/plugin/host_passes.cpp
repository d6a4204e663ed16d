#include "compiler/clang/plugin/host_passes.h"

#include <llvm/Passes/PassBuilder.h>

#include "compiler/host_symbols.h"

namespace lockstep::compiler {
namespace {

struct KeepStandInsApart : llvm::PassInfoMixin<KeepStandInsApart> {
  static llvm::PreservedAnalyses run(llvm::Module& host,
                                     llvm::ModuleAnalysisManager& /*analyses*/) {
    keepStandInsApart(host);
    return llvm::PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }
};

}  // namespace

void addHostPasses(clang::CodeGenOptions& options) {
  options.PassBuilderCallbacks.emplace_back([](llvm::PassBuilder& builder) {
    builder.registerPipelineStartEPCallback(
        [](llvm::ModulePassManager& passes, llvm::OptimizationLevel /*level*/) {
          passes.addPass(KeepStandInsApart());
        });
  });
}

}  // namespace lockstep::compiler
