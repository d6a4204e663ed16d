#include <llvm/ADT/StringExtras.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Linker/Linker.h>

#include <algorithm>

#include "compiler/host_symbols.h"
#include "compiler/optimizer/check_functions.h"
#include "compiler/optimizer/debug_twins.h"
#include "compiler/optimizer/llc_faults/passes.h"
#include "compiler/optimizer/passes.h"
#include "compiler/rust/passes/guards.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

/// Collects what LLVM reports. Left to itself it would print, and exit at the first error.
class Diagnostics {
 public:
  explicit Diagnostics(llvm::LLVMContext& context) {
    context.setDiagnosticHandlerCallBack(collect, this, true);
  }

  void failOnError() const {
    if (!errors_.empty()) fail("{}", trim(errors_));
  }
  std::string warnings() const { return std::string(trim(warnings_)); }

 private:
  static void collect(const llvm::DiagnosticInfo* info, void* self) {
    const bool isError = info->getSeverity() == llvm::DS_Error;
    // A "#pragma unroll" that cannot be followed is common, and harmless.
    const bool isWarning =
        info->getSeverity() == llvm::DS_Warning && info->getKind() != llvm::DK_OptimizationFailure;
    if (!isError && !isWarning) return;
    auto* diagnostics = static_cast<Diagnostics*>(self);
    llvm::raw_string_ostream stream(isError ? diagnostics->errors_ : diagnostics->warnings_);
    llvm::DiagnosticPrinterRawOStream printer(stream);
    if (!isError) stream << "warning: ";
    info->print(printer);
    stream << '\n';
  }

  std::string errors_, warnings_;
};

void verify(llvm::Module& module) {
  std::string problems;
  llvm::raw_string_ostream stream(problems);
  bool brokenDebugInfo = false;
  if (llvm::verifyModule(module, &stream, &brokenDebugInfo)) {
    failAt({module.getModuleIdentifier()}, "invalid LLVM IR: {}", trim(problems));
  }
  if (brokenDebugInfo) llvm::StripDebugInfo(module);
}

/// With -rdc=true, clang 22 renames a static variable once it finds that host code uses it. The
/// kernels that it has written by then keep the old name.
void rejoinStaticVariables(llvm::Module& module) {
  for (llvm::GlobalVariable& renamed : module.globals()) {
    for (const char* mark : {"__static__", "__intern__", ".static.", ".intern."}) {
      llvm::GlobalVariable* old = module.getNamedGlobal(renamed.getName().rsplit(mark).first);
      if (old != nullptr && old != &renamed && old->isDeclaration())
        old->replaceAllUsesWith(&renamed);
    }
  }
}

void addMarks(llvm::Module& module, std::span<const std::string> marks) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    for (const llvm::StringRef mark : marks)
      function.addFnAttr(mark.split('=').first, mark.split('=').second);
  }
}

void readMarksFromSections(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.getSection().starts_with(kParametersMark)) continue;
    for (const llvm::StringRef mark : llvm::split(function.getSection(), ' '))
      function.addFnAttr(mark.split('=').first, mark.split('=').second);
    function.setSection("");
  }
}

void defineBehaviour(llvm::Module& module) {
  defineArithmetic(module);
  wrapSignedArithmetic(module);
  distrustReferences(module);
  holdPlainAssembly(module);
}

std::unique_ptr<llvm::Module> prepare(const IrModule& input, const OptimizerRequest& request,
                                      llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> module = readModule(input, request.triple, context);
  if (input.fromClang) rejoinStaticVariables(*module);
  readMarksFromSections(*module);
  resolveIntrinsics(*module);
  markKernels(*module);
  if (!isAmd(*module)) markManagedVariables(*module);
  if (input.fromClang && !isAmd(*module)) passClassesByAddress(*module);
  if (input.fromClang && input.lacksHostCode && !isAmd(*module)) exposeStaticVariables(*module);
  placeAllocas(*module);
  verify(*module);
  input.fromClang ? defineBehaviour(*module) : addMarks(*module, request.marks);
  applyFloatModes(*module);
  return module;
}

/// Nothing outside can call a device function of a CUDA program, so unused ones can go. A file
/// without kernels keeps them: it is being compiled in order to be read.
void hideDeviceFunctions(llvm::Module& module) {
  if (std::ranges::none_of(module, isKernel)) return;
  for (llvm::Function& function : module) {
    if (function.isDeclaration() || isKernel(function)) continue;
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.setComdat(nullptr);
  }
}

/// Nothing more is linked in. On AMD a comdat's section would come after the padding that has to
/// end the code.
void dropComdats(llvm::Module& module) {
  for (llvm::GlobalObject& object : module.global_objects()) object.setComdat(nullptr);
  module.getComdatSymbolTable().clear();
}

/// LLVM inlines only between functions that agree on the GPU, the device library's included.
void aimAtGpu(llvm::Module& module, const std::string& gpu, const std::string& waveFeature) {
  for (llvm::Function& function : module) {
    if (function.isIntrinsic()) continue;
    const llvm::StringRef old = function.getFnAttribute("target-features").getValueAsString();
    std::vector<std::string> features;
    // These are a matter of choice. All other features follow from the GPU.
    for (const std::string_view feature : split(old, ',')) {
      if (feature.ends_with("cumode") || feature.ends_with("true16"))
        features.emplace_back(feature);
    }
    if (!waveFeature.empty()) features.push_back(waveFeature);
    function.removeFnAttr("target-features");
    function.removeFnAttr("target-cpu");
    if (function.isDeclaration()) continue;
    function.addFnAttr("target-cpu", gpu);
    if (!features.empty()) function.addFnAttr("target-features", join(features, ","));
  }
}

/// Keeps line tables at most: an optimised kernel's variables cannot be described in PTX.
void reduceDebugInfo(llvm::Module& module, const OptimizerRequest& request) {
  if (!request.keepLines && std::ranges::all_of(request.modules, &IrModule::hasAddedLines)) {
    llvm::StripDebugInfo(module);
  } else if (!isAmd(module)) {
    keepOnlyLineDirectives(module);
  }
}

/// Inlining names blocks after functions. llc would cut such a name at 1,024 bytes, and so take two
/// for one.
void dropLongLocalNames(llvm::Module& module) {
  constexpr size_t kLongest = 200;
  const auto drop = [](llvm::Value& value) {
    if (value.getName().size() > kLongest) value.setName("");
  };
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      drop(block);
      std::ranges::for_each(block, drop);
    }
  }
}

std::string print(llvm::Module& module) {
  dropLongLocalNames(module);
  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, nullptr);
  return text;
}

std::string redirectManaged(const IrModule& host) {
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = parseBitcode(host, context);
  keepStandInsApart(*module);
  redirectManagedVariables(*module);
  std::string bitcode;
  llvm::raw_string_ostream stream(bitcode);
  llvm::WriteBitcodeToFile(*module, stream);
  return bitcode;
}

std::unique_ptr<llvm::Module> linkInputs(const OptimizerRequest& request,
                                         llvm::LLVMContext& context,
                                         const Diagnostics& diagnostics) {
  std::unique_ptr<llvm::Module> module = prepare(request.modules.front(), request, context);
  for (const IrModule& other : std::span(request.modules).subspan(1)) {
    llvm::Linker::linkModules(*module, prepare(other, request, context));
    diagnostics.failOnError();
  }
  return module;
}

void addLibraryCode(llvm::Module& module, const std::string& library) {
  callMathLibrary(module);
  flushLibraryArguments(module);
  linkDeviceLibrary(module, library);
  // The library both prints and supports printing.
  if (lowerPortablePrintf(module)) linkDeviceLibrary(module, library);
  spreadFlushing(module);
}

void prepareForLlc(llvm::Module& module) {
  shapePanicGuards(module);
  steerAroundLlcFaults(module);
  if (isAmd(module)) return;
  for (llvm::Function& function : module) moveLibraryLinesToCallers(function);
  limitRegisters(module);
  annotateKernels(module);
}

OptimizerResult optimize(const OptimizerRequest& request) {
  llvm::LLVMContext context;
  const Diagnostics diagnostics(context);
  const std::unique_ptr<llvm::Module> module = linkInputs(request, context, diagnostics);
  const std::string features =
      isAmd(*module) ? fmt::format("+wavefrontsize{}", request.waveSize) : "";

  const std::string parameterTypes = takeParameterTypes(*module);
  const UsageCheck usage(*module);
  if (request.forDebugger) addTwinsForDebugger(*module);
  reduceDebugInfo(*module, request);
  const bool fromClang = std::ranges::all_of(request.modules, &IrModule::fromClang);
  if (fromClang) {
    hideDeviceFunctions(*module);
    lowerTextureReferences(*module);
  }
  if (request.onlyForRegisters) dropKernelsWithBounds(*module);
  runLlvmPasses(*module, "globaldce", request.gpu, features);
  isAmd(*module) ? lowerConstantTests(*module) : relieveConstantMemory(*module);
  addLibraryCode(*module, request.deviceLibrary);
  diagnostics.failOnError();

  aimAtGpu(*module, request.gpu, features);
  if (!isAmd(*module)) fenceAtomics(*module);
  if (request.forCheck) declareVariablesForCheck(*module, request);
  steerAroundOptimiserFaults(*module);
  if (fromClang && request.optimization != 0)
    runLlvmPasses(*module, "function(sroa),always-inline,function(sroa)", request.gpu, features,
                  /*settlesUnsetValues=*/true);
  unwrapIndices(*module);
  runLlvmPasses(*module, fmt::format("default<O{}>,globaldce", request.optimization), request.gpu,
                features, /*settlesUnsetValues=*/fromClang);
  diagnostics.failOnError();
  if (fromClang) {
    finishPlainAssembly(*module);
    alignVariablesForAccesses(*module);
    if (!isAmd(*module)) keepLocalAtomics(*module);
  }
  if (request.forCheck) {
    guardAccessesForCheck(*module, request);
    declareRedZones(*module);
  }

  if (isAmd(*module)) usage.rejectInlinePtx(*module, request.gpu);
  if (!isAmd(*module)) enforceSizeLimits(*module, requireTarget(request.gpu), usage);
  if (request.mustBeComplete) {
    usage.rejectUndefinedSymbols(*module);
    dropComdats(*module);
  }
  lowerBufferPointers(*module, request.gpu, features);
  prepareForLlc(*module);
  return {print(*module) + parameterTypes, diagnostics.warnings()};
}

}  // namespace
}  // namespace lockstep::compiler

void lockstepOptimize(const lockstep::compiler::OptimizerRequest& request,
                      lockstep::compiler::OptimizerResult& result) {
  result = lockstep::compiler::optimize(request);
}

bool lockstepEditMidway(const std::string& triple, std::string& text) {
  using namespace lockstep::compiler;
  llvm::LLVMContext context;
  const std::unique_ptr<llvm::Module> module = readModule({"llc's IR", text}, triple, context);
  steerAroundFaultsMidway(*module);
  text = print(*module);
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> backEdges;
  for (const llvm::Function& function : *module) {
    if (!function.isDeclaration()) llvm::FindFunctionBackedges(function, backEdges);
  }
  return !backEdges.empty();
}

void lockstepRedirectManaged(const lockstep::compiler::IrModule& host, std::string& bitcode) {
  bitcode = lockstep::compiler::redirectManaged(host);
}
