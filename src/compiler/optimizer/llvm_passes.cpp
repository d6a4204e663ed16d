// LLVM's C interface does all that is needed here, and compiles many times faster than PassBuilder.
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <mutex>

#include "compiler/optimizer/passes.h"
#include "support/error.h"

namespace lockstep::compiler {
namespace {

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, void (*)(Handle)>;

void registerGpuTargets() {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
}

Owned<LLVMTargetMachineRef> makeMachine(const std::string& triple, const std::string& gpu,
                                        const std::string& features) {
  static std::once_flag registered;
  std::call_once(registered, registerGpuTargets);
  if (gpu.empty()) return {nullptr, LLVMDisposeTargetMachine};
  LLVMTargetRef target = nullptr;
  if (LLVMGetTargetFromTriple(triple.c_str(), &target, nullptr)) fail("this LLVM lacks {}", triple);
  return {
      LLVMCreateTargetMachine(target, triple.c_str(), gpu.c_str(), features.c_str(),
                              LLVMCodeGenLevelAggressive, LLVMRelocDefault, LLVMCodeModelDefault),
      LLVMDisposeTargetMachine};
}

}  // namespace

void runLlvmPasses(llvm::Module& module, const std::string& pipeline, const std::string& gpu,
                   const std::string& features) {
  // The newest PTX, so that no target is refused; what llc writes is settled later.
  const auto machine =
      makeMachine(module.getTargetTriple().str(), gpu, isAmd(module) ? features : "+ptx90");
  const Owned<LLVMPassBuilderOptionsRef> options(LLVMCreatePassBuilderOptions(),
                                                 LLVMDisposePassBuilderOptions);
  LLVMPassBuilderOptionsSetSLPVectorization(options.get(), true);
  if (LLVMErrorRef error =
          LLVMRunPasses(llvm::wrap(&module), pipeline.c_str(), machine.get(), options.get())) {
    const Owned<char*> message(LLVMGetErrorMessage(error), LLVMDisposeErrorMessage);
    fail("LLVM's optimiser failed: {}", message.get());
  }
}

}  // namespace lockstep::compiler
