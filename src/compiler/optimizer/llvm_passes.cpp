#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Analysis/UniformityAnalysis.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#include <llvm/Transforms/Scalar/SimpleLoopUnswitch.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ValueTracking.h>
#include <mutex>

#include "compiler/optimizer/llc_faults/passes.h"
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

/// Unrolling by a count that is known only at run time makes two loops of one. If each lane has its
/// own count, a wave then takes the longest way through both.
struct KeepDivergentLoopsWhole : llvm::PassInfoMixin<KeepDivergentLoopsWhole> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& analyses) {
    const llvm::LoopInfo& loops = analyses.getResult<llvm::LoopAnalysis>(function);
    // In any other function, all that follows from the arguments counts as divergent.
    if (loops.empty() || !isKernel(function)) return llvm::PreservedAnalyses::all();
    llvm::UniformityInfo& uniformity = analyses.getResult<llvm::UniformityInfoAnalysis>(function);
    for (llvm::Loop* loop : loops.getLoopsInPreorder()) {
      const llvm::BasicBlock* exiting = loop->getExitingBlock();
      if (exiting == nullptr || !uniformity.hasDivergentTerminator(*exiting) ||
          llvm::hasUnrollTransformation(loop) != llvm::TM_Unspecified)
        continue;
      llvm::addStringMetadataToLoop(loop, "llvm.loop.unroll.runtime.disable", 1);
    }
    return llvm::PreservedAnalyses::all();
  }
};

struct KeepHalvesPacked : llvm::PassInfoMixin<KeepHalvesPacked> {
  static llvm::PreservedAnalyses run(llvm::Function& function,
                                     llvm::FunctionAnalysisManager& /*analyses*/) {
    return keepHalvesPacked(function) ? llvm::PreservedAnalyses::none()
                                      : llvm::PreservedAnalyses::all();
  }
};

/// LLVM moves no test out of a GPU's loop, lest lanes differ in it. But a loop that is to be
/// unrolled would repeat the test in each copy, so nvcc does.
struct UnswitchUnrolledLoops : llvm::PassInfoMixin<UnswitchUnrolledLoops> {
  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& analyses,
                                     llvm::LoopStandardAnalysisResults& known,
                                     llvm::LPMUpdater& updater) {
    const llvm::Function& function = *loop.getHeader()->getParent();
    // In a build for check, a test that the source never makes might use an unset value.
    if (llvm::hasUnrollTransformation(&loop) != llvm::TM_ForcedByUser ||
        function.hasFnAttribute(llvm::Attribute::SanitizeThread))
      return llvm::PreservedAnalyses::all();
    llvm::TargetTransformInfo withoutLanes(function.getDataLayout());
    llvm::LoopStandardAnalysisResults asScalar{known.AA, known.AC,  known.DT,     known.LI,
                                               known.SE, known.TLI, withoutLanes, known.MSSA};
    return llvm::SimpleLoopUnswitchPass(/*NonTrivial=*/true).run(loop, analyses, asScalar, updater);
  }
};

/// A small array can live in registers only once each index is a constant. nvcc and LLVM's back end
/// for AMD unroll further to that end, and kernels are written to rely on it.
struct UnrollOverLocalArrays : llvm::PassInfoMixin<UnrollOverLocalArrays> {
  static constexpr uint64_t kMostBytes = 768;
  static constexpr uint64_t kMostInstructions = 2048;

  static bool walksArray(const llvm::Instruction& instruction, const llvm::Loop& loop,
                         llvm::ScalarEvolution& values) {
    const auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    const auto* array = address != nullptr
                            ? llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(address))
                            : nullptr;
    const auto bytes =
        array != nullptr ? array->getAllocationSize(array->getDataLayout()) : std::nullopt;
    return bytes && *bytes <= kMostBytes &&
           values.hasComputableLoopEvolution(
               values.getSCEV(const_cast<llvm::Instruction*>(&instruction)), &loop);
  }

  static llvm::PreservedAnalyses run(llvm::Loop& loop, llvm::LoopAnalysisManager& /*analyses*/,
                                     llvm::LoopStandardAnalysisResults& known,
                                     llvm::LPMUpdater& /*updater*/) {
    const uint64_t trips = known.SE.getSmallConstantTripCount(&loop);
    // In a build for check, arrays stay in memory anyway.
    if (trips == 0 || !loop.isInnermost() ||
        llvm::hasUnrollTransformation(&loop) != llvm::TM_Unspecified ||
        loop.getHeader()->getParent()->hasFnAttribute(llvm::Attribute::SanitizeThread))
      return llvm::PreservedAnalyses::all();
    uint64_t size = 0;
    bool gains = false;
    for (const llvm::BasicBlock* block : loop.blocks()) {
      size += block->size();
      for (const llvm::Instruction& instruction : *block)
        gains = gains || walksArray(instruction, loop, known.SE);
    }
    if (gains && size * trips <= kMostInstructions)
      llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.count", trips);
    return llvm::PreservedAnalyses::all();
  }
};

llvm::Function& functionIn(llvm::Any& unit) {
  return *const_cast<llvm::Function*>(llvm::any_cast<const llvm::Function*>(unit));
}

}  // namespace

void replaceInstructions(llvm::Module& module,
                         llvm::function_ref<llvm::Value*(llvm::Instruction&)> replacementFor) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction :
         llvm::make_early_inc_range(llvm::instructions(function))) {
      llvm::Value* replacement = replacementFor(instruction);
      if (replacement == nullptr) continue;
      instruction.replaceAllUsesWith(replacement);
      instruction.eraseFromParent();
    }
  }
}

void runLlvmPasses(llvm::Module& module, const std::string& pipeline, const std::string& gpu,
                   const std::string& features, bool settlesUnsetValues) {
  // The newest PTX, so that no target is refused; what llc writes is settled later.
  const auto machine =
      makeMachine(module.getTargetTriple().str(), gpu, isAmd(module) ? features : "+ptx90");
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  // These leave alone the functions that are marked optnone.
  llvm::PassInstrumentationCallbacks callbacks;
  llvm::StandardInstrumentations instrumentation(module.getContext(), /*DebugLogging=*/false);
  instrumentation.registerCallbacks(callbacks, &modules);

  // These passes turn an unset variable into an undefined value, and the very next may act on that.
  callbacks.registerAfterPassCallback(
      [=](llvm::StringRef pass, llvm::Any unit, const llvm::PreservedAnalyses&) {
        if (settlesUnsetValues && (pass == "SROAPass" || pass == "GVNPass"))
          settleUnsetValues(functionIn(unit));
      });

  if (fault::null_choices(isAmd(module))) {
    callbacks.registerBeforeNonSkippedPassCallback([](llvm::StringRef pass, llvm::Any unit) {
      if (pass == "InferAddressSpacesPass") settleChoicesAmongNulls(functionIn(unit));
    });
  }

  llvm::PipelineTuningOptions tuning;
  tuning.SLPVectorization = true;
  llvm::PassBuilder builder(reinterpret_cast<llvm::TargetMachine*>(machine.get()), tuning,
                            std::nullopt, &callbacks);
  builder.registerVectorizerStartEPCallback(
      [](llvm::FunctionPassManager& passes, llvm::OptimizationLevel) {
        passes.addPass(KeepHalvesPacked());
        passes.addPass(KeepDivergentLoopsWhole());
      });
  builder.registerLateLoopOptimizationsEPCallback(
      [&](llvm::LoopPassManager& passes, llvm::OptimizationLevel) {
        if (isAmd(module)) return;
        passes.addPass(UnswitchUnrolledLoops());
        passes.addPass(UnrollOverLocalArrays());
      });
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) {
    fail("LLVM's optimiser failed: {}", llvm::toString(std::move(error)));
  }
  passes.run(module, modules);
}

}  // namespace lockstep::compiler
