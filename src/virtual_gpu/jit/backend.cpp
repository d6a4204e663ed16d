#include "virtual_gpu/jit/backend.h"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Pass.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/TargetSelect.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/TargetParser/Host.h>

#include <cstdlib>
#include <mutex>

#include <llvm/Support/CommandLine.h>
#include "ir/verifier.h"
#include "support/error.h"
#include "support/files.h"
#include "virtual_gpu/jit/codegen/generate.h"
#include "virtual_gpu/jit/codegen/spill_indexed.h"
#include "virtual_gpu/jit/fatal_errors.h"

namespace lockstep::jit {
namespace {

// The input is already optimised GPU code. What is left is to tidy up after code generation.
constexpr const char* kPasses =
    "simplifycfg,early-cse<memssa>,instcombine<no-verify-fixpoint>,jump-threading,"
    "loop-mssa(licm),early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,adce";

// These steps take more time than their code saves. This copy of LLVM is ours alone.
constexpr const char* kOptions[] = {"lockstep", "-disable-post-ra"};

std::unique_ptr<llvm::TargetMachine> makeTargetMachine(const host::Processor& host) {
  const llvm::Triple triple(llvm::sys::getProcessTriple());
  std::string problem;
  const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple, problem);
  if (target == nullptr) throw Declined(problem);
  llvm::TargetOptions options;
  options.AllowFPOpFusion = llvm::FPOpFusion::Strict;
  return std::unique_ptr<llvm::TargetMachine>(
      target->createTargetMachine(triple, host.cpu, host.features, options, llvm::Reloc::PIC_,
                                  llvm::CodeModel::Small, llvm::CodeGenOptLevel::Default));
}

/// Making one takes a tenth of a small kernel's time, so the last is kept. It is never destroyed,
/// since the program may exit at any time.
std::atomic<llvm::TargetMachine*> spareMachine = nullptr;

bool isAbandoned(const Request& request) { return request.abandon != nullptr && *request.abandon; }

/// LLVM cannot be interrupted, but it is soon done with functions that have been emptied.
class StopIfAbandoned : public llvm::FunctionPass {
 public:
  explicit StopIfAbandoned(const Request& request) : FunctionPass(identity), request_(request) {}

  bool runOnFunction(llvm::Function& done) override {
    if (!isAbandoned(request_)) return false;
    for (llvm::Function& next : llvm::make_range(++done.getIterator(), done.getParent()->end())) {
      next.deleteBody();
    }
    return true;
  }

 private:
  static inline char identity = 0;
  const Request& request_;
};

void optimise(const Request& request, llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager components;
  llvm::ModuleAnalysisManager modules;
  llvm::PassBuilder builder(&machine);
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  llvm::FunctionPassManager passes;
  llvm::cantFail(builder.parsePassPipeline(passes, kPasses));
  for (llvm::Function& function : module) {
    checkStillWanted(request);
    if (function.isDeclaration()) continue;
    passes.run(function, functions);
    spillIndexedVectors(function);
  }
}

std::string emitObject(const Request& request, llvm::Module& module, llvm::TargetMachine& machine) {
  llvm::SmallString<0> object;
  llvm::raw_svector_ostream stream(object);
  llvm::legacy::PassManager passes;
  if (machine.addPassesToEmitFile(passes, stream, nullptr, llvm::CodeGenFileType::ObjectFile)) {
    throw Declined("LLVM cannot write object files for this processor");
  }
  passes.add(new StopIfAbandoned(request));
  passes.run(module);
  checkStillWanted(request);
  return object.str().str();
}

/// With LOCKSTEP_JIT_DUMP naming a folder, each kernel's stages are kept there.
void dump(const Graph& graph, const char* suffix, const std::function<std::string()>& contents) {
  const char* folder = std::getenv("LOCKSTEP_JIT_DUMP");
  if (folder == nullptr || *folder == '\0') return;
  const std::string name = graph.program->functions[0].name.substr(0, 200) + suffix;
  writeFile(folder / std::filesystem::path(name).filename(), contents());
}

std::string textOf(const llvm::Module& module) {
  std::string text;
  llvm::raw_string_ostream(text) << module;
  return text;
}

std::string runLlvm(const Request& request, std::span<const AnalysedFunction> functions,
                    const host::Processor& host) {
  std::unique_ptr<llvm::TargetMachine> machine(spareMachine.exchange(nullptr));
  if (!machine) machine = makeTargetMachine(host);
  llvm::LLVMContext context;
  context.setDiscardValueNames(std::getenv("LOCKSTEP_JIT_DUMP") == nullptr);
  llvm::Module module("kernel", context);
  module.setTargetTriple(machine->getTargetTriple());
  module.setDataLayout(machine->createDataLayout());

  const Graph& graph = functions[0].graph;
  dump(graph, ".graph", [&] {
    std::string text;
    for (const AnalysedFunction& each : functions) text += toText(each.graph, each.analysis);
    return text;
  });
  generate(module, functions, host);
  dump(graph, ".ll", [&] { return textOf(module); });
  ir::verifyIfAsked("generating code", [&] {
    std::string problems;
    llvm::raw_string_ostream stream(problems);
    if (llvm::verifyModule(module, &stream)) fail("{}", problems);
  });
  optimise(request, module, *machine);
  dump(graph, ".optimised.ll", [&] { return textOf(module); });
  std::string object = emitObject(request, module, *machine);
  dump(graph, ".o", [&] { return object; });
  machine.reset(spareMachine.exchange(machine.release()));
  return object;
}

}  // namespace

void initialiseLlvm() {
  static std::once_flag once;
  std::call_once(once, [] {
    llvm::InitializeNativeTarget();
    llvm::InitializeNativeTargetAsmPrinter();
    llvm::cl::ParseCommandLineOptions(std::size(kOptions), kOptions);
  });
}

void checkStillWanted(const Request& request) {
  if (isAbandoned(request)) throw Declined("it is no longer needed");
}

std::string compileToObject(const Request& request, std::span<const AnalysedFunction> functions,
                            const host::Processor& host) {
  std::string object;
  declineOnFatalError([&] { object = runLlvm(request, functions, host); });
  return object;
}

}  // namespace lockstep::jit
