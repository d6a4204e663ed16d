// Stable rustc ships no library for GPUs, so it compiles kernels for the host, and its IR is
// retargeted here. It must not optimise: it would copy barriers into branches, and move loads
// across them.
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Instructions.h>

#include <llvm/Linker/Linker.h>
#include "compiler/optimizer/debug_twins.h"
#include "compiler/rust/passes/newer_bitcode.h"
#include "compiler/rust/passes/steps.h"
#include "support/error.h"

namespace lockstep::compiler::rust {
namespace {

/// Enough to fold the operands of marks, and most calls through pointers.
constexpr const char* kSimplify =
    "function(sroa,simplifycfg),"
    "cgscc(devirt<4>(inline,function(sroa,early-cse,instcombine<no-verify-fixpoint>,simplifycfg))),"
    "globaldce";

/// Takes the kernels' parameters from their slots to their uses.
constexpr const char* kTidy = "function(sroa,instcombine<no-verify-fixpoint>)";

/// An iterator branches to make an `Option`, and its loop branches on that again. LLVM joins the
/// two only if it is told of no GPU. It never copies a call to do so, since all are convergent.
constexpr const char* kThreadJumps =
    "function(jump-threading,early-cse,instcombine<no-verify-fixpoint>,simplifycfg<bonus-inst-"
    "threshold=4>)";

/// With this attribute LLVM makes no access that the source does not, which `check` would report.
void allowSpeculation(llvm::Module& module, bool isAllowed) {
  for (llvm::Function& function : module) {
    if (function.isDeclaration()) continue;
    isAllowed ? function.removeFnAttr(llvm::Attribute::SanitizeThread)
              : function.addFnAttr(llvm::Attribute::SanitizeThread);
  }
}

std::vector<llvm::Function*> entryPointsOf(llvm::Module& module) {
  std::vector<llvm::Function*> entries;
  for (llvm::CallInst* mark : marks(module, "begin_kernel")) entries.push_back(mark->getFunction());
  return entries;
}

void hideAllButKernels(llvm::Module& module) {
  for (llvm::GlobalObject& object : module.global_objects()) {
    object.setComdat(nullptr);
    object.setSection("");
    object.setVisibility(llvm::GlobalValue::DefaultVisibility);
    if (!object.isDeclaration()) object.setLinkage(llvm::GlobalValue::InternalLinkage);
  }
  module.getComdatSymbolTable().clear();
  for (llvm::Function* entry : entryPointsOf(module))
    entry->setLinkage(llvm::GlobalValue::ExternalLinkage);
}

std::unique_ptr<llvm::Module> readCrates(const RustImport& request, llvm::LLVMContext& context) {
  std::unique_ptr<llvm::Module> whole;
  for (const std::string& bitcode : request.bitcode) {
    auto parsed = llvm::parseBitcodeFile(*readable({bitcode, request.name}), context);
    if (!parsed) {
      failAt({request.name}, "cannot read rustc's output: {}; try an older rustc",
             toString(parsed.takeError()));
    }
    if (whole == nullptr) {
      whole = std::move(*parsed);
    } else if (llvm::Linker::linkModules(*whole, std::move(*parsed))) {
      failAt({request.name}, "cannot link the crates' kernels: two define one symbol");
    }
  }
  return whole;
}

std::string import(const RustImport& request) {
  llvm::LLVMContext context;
  context.setDiagnosticHandlerCallBack([](const llvm::DiagnosticInfo*, void*) {});
  const std::unique_ptr<llvm::Module> whole = readCrates(request, context);
  llvm::Module& module = *whole;
  module.setSourceFileName(request.name);

  linkLibraries(module, request);
  rejectHostServices(module);
  hideAllButKernels(module);
  dropLibraryLines(module);
  retarget(module, request.triple);
  allocateSharedMemory(module);
  resolveVendor(module);
  DebugInfo info = request.forDebugger
                       ? makeTwins(module, entryPointsOf(module), /*areWrappers=*/true)
                       : DebugInfo();
  markKernels(module);  // For now, this only makes every function convergent.
  allowSpeculation(module, false);
  runLlvmPasses(module, kSimplify, request.gpu, "");
  for (const auto& [entry, kernel] : makeKernels(module)) {
    if (info.reach.contains(entry))
      info.reach[kernel] = std::move(info.reach.extract(entry).mapped());
  }
  if (request.forDebugger) embed(module, info);
  lowerInlinePtx(module, request.gpu);
  runLlvmPasses(module, kTidy, request.gpu, "");
  settleNullChecks(module);
  runLlvmPasses(module, kThreadJumps, "", "");
  allowSpeculation(module, true);
  resolveIndirectCalls(module);
  padForNarrowAtomics(module);
  placeGlobals(module);
  runLlvmPasses(module, "globaldce", request.gpu, "");

  std::string text;
  llvm::raw_string_ostream stream(text);
  module.print(stream, nullptr);
  return text;
}

}  // namespace
}  // namespace lockstep::compiler::rust

void lockstepImportRust(const lockstep::compiler::RustImport& request, std::string& text) {
  text = lockstep::compiler::rust::import(request);
}
