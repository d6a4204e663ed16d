#include "compiler/device_code.h"

#include <future>

#include "compiler/backend/backend.h"
#include "compiler/backend/llc_faults.h"
#include "compiler/clang/clang.h"
#include "compiler/rust/rustc.h"
#include "compiler/shaders.h"
#include "compiler/tools.h"
#include "support/check_notes.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

std::string pluginIdentity(std::string_view name) { return identityOf(pluginPath(name)); }

std::string translateMlir(Session& session, const Input& input) {
  const auto make = [&] {
    StageResult result;
    loadPlugin<decltype(lockstepTranslateMlir)>("mlir", "lockstepTranslateMlir")(
        input.name, input.contents, session.triple(), result.product);
    return result;
  };
  const std::vector key{pluginIdentity("mlir"), session.triple(), input.name, input.contents};
  return session.run({"translate " + input.name, key, make}).product;
}

std::string optimize(Session& session, std::vector<IrModule> modules, Emit emit,
                     bool onlyForRegisters = false) {
  const std::string_view library = session.target().features.deviceLibrary;
  const OptimizerRequest request{.modules = std::move(modules),
                                 .triple = session.triple(),
                                 .gpu = std::string(session.target().name),
                                 .waveSize = session.waveSize(),
                                 .optimization = session.deviceOptimization(),
                                 .keepLines = session.options().debugInfo,
                                 .forCheck = session.options().forCheck && !onlyForRegisters,
                                 .checkedKernels = session.checkedKernels(),
                                 .forDebugger = session.options().forDebugger && !onlyForRegisters,
                                 .onlyForRegisters = onlyForRegisters,
                                 .mustBeComplete = emit == Emit::Module,
                                 .deviceLibrary = shareFolder() / library,
                                 .marks = session.functionMarks()};
  std::vector key{pluginIdentity("optimizer"), identityOf(request.deviceLibrary),
                  fmt::format("{} {} {} {} {} {} {} {}", request.gpu, request.waveSize,
                              request.optimization, request.keepLines, request.forCheck,
                              request.forDebugger, onlyForRegisters, request.mustBeComplete)};
  key.insert(key.end(),
             {join(request.marks, " "), join(request.checkedKernels, "\n"), keptLlcFault()});
  for (const IrModule& module : request.modules)
    key.insert(key.end(), {module.name, module.bytes, module.lacksHostCode ? "alone" : ""});
  const auto make = [&] {
    OptimizerResult result;
    loadPlugin<decltype(lockstepOptimize)>("optimizer", "lockstepOptimize")(request, result);
    if (onlyForRegisters) result.warnings.clear();
    return StageResult{.product = std::move(result.text), .warnings = std::move(result.warnings)};
  };
  std::string text = session.run({"optimise and export", key, make}).product;
  const size_t end = std::min(text.find(kParameterTypesLine), text.size());
  const std::string lines =
      replaceAll(std::string_view(text).substr(end), kParameterTypesLine, "\n");
  for (const std::string_view line : split(lines, '\n')) {
    const size_t space = line.find(' ');
    if (space == 0 || space == std::string_view::npos) continue;
    const std::vector<std::string_view> types = split(line.substr(0, space), ',');
    session.noteParameterTypes(std::string(line.substr(space + 1)), {types.begin(), types.end()});
  }
  text.resize(end);
  return text;
}

}  // namespace

IrModule toLlvm(Session& session, const Input& input) {
  if (input.isSingleSource()) {
    std::string bitcode = compileDeviceCode(session, input);
    session.keep(input.stem() + ".clang.bc", bitcode);
    return {input.name, std::move(bitcode), true, true};
  }
  if (input.language == Language::Rust)
    return {input.name, compileRustKernels(session, input), false, true};
  if (input.language == Language::Mlir) {
    std::string text = translateMlir(session, input);
    session.keep(input.stem() + ".mlir.ll", text);
    return {input.name, std::move(text), false, true};
  }
  if (input.isShader()) {
    std::string text = translateShader(session, input);
    session.keep(input.stem() + ".spirv.ll", text);
    return {input.name, std::move(text), false, true};
  }
  return {input.name, input.contents};
}

std::string compileModules(Session& session, std::vector<IrModule> modules, Emit emit,
                           const std::string& stem) {
  // The target in the name keeps a kept file from overwriting an input in the same folder.
  const std::string name = fmt::format("{}.{}", stem, session.target().name);
  if (!session.options().forCheck || session.isAmd() || emit != Emit::Module)
    return generateCode(session, optimize(session, std::move(modules), emit), emit, name);
  auto plain = std::async(std::launch::async, [&] {
    const std::string text = optimize(session, modules, emit, /*onlyForRegisters=*/true);
    if (!contains(text, " ptx_kernel ")) return std::string();
    return std::string(kPlainBuildMark) +
           replaceAll("\n" + generateCode(session, text, emit, name + ".plain"), "\n", "\n//") +
           "\n";
  });
  const std::string checked = generateCode(session, optimize(session, modules, emit), emit, name);
  return checked + plain.get();
}

std::string redirectManagedVariables(Session& session, const IrModule& host) {
  const auto make = [&] {
    StageResult result;
    loadPlugin<decltype(lockstepRedirectManaged)>("optimizer", "lockstepRedirectManaged")(
        host, result.product);
    return result;
  };
  const std::vector key{pluginIdentity("optimizer"), host.bytes};
  return session.run({"redirect managed variables", key, make}).product;
}

Input disassembleBitcode(const Input& input) {
  const Command command{requireTool(kBitcodeReader), "-o", "-"};
  CapturedRun run = runCaptured(command, input.contents, {{"LLVM_DISABLE_SYMBOLIZATION", "1"}});
  if (!run.status.succeeded()) {
    failAt({input.name}, "this is not bitcode that LLVM {} can read: {}", kLlvmVersion,
           diagnosticsOf(command, run));
  }
  return {input.name, Language::LlvmText, std::move(run.output), false};
}

}  // namespace lockstep::compiler
