#include "compiler/backend/backend.h"

#include <algorithm>
#include <array>
#include <csignal>

#include "compiler/backend/llc_faults.h"
#include "compiler/backend/older_llc.h"
#include "compiler/backend/ptx_edits.h"
#include "compiler/plugins.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// The versions of PTX that we write. A driver refuses one newer than itself, so lower is better.
constexpr std::array kPtxVersions{78U, 80U, 81U, 82U, 83U, 84U, 85U, 86U, 87U, 88U, 90U};

/// The versions to try, in order. Only llc knows which one an intrinsic needs.
std::vector<unsigned> ptxVersionsFor(const Session& session, std::string_view text) {
  if (session.options().ptxVersion != 0) return {session.options().ptxVersion};
  const Target& target = session.target();
  unsigned lowest = std::max(target.ptxVersion, kPtxVersions.front());
  if (contains(text, kLargeParametersMark)) lowest = std::max(lowest, kLargeParametersPtxVersion);
  // llc does not look into inline PTX, and recent GPUs gained instructions after their first
  // version.
  if (contains(text, " asm ") && target.ptxVersion >= 78) {
    lowest = std::max(lowest, target.major >= 10 ? 88U : 85U);
  }
  return {std::ranges::lower_bound(kPtxVersions, lowest), kPtxVersions.end()};
}

bool mayNeedNewerPtx(std::string_view diagnostics) {
  return contains(diagnostics, "Cannot select") || contains(diagnostics, "PTX");
}

std::string waveFeature(const Session& session) {
  return fmt::format("-mattr=+wavefrontsize{}", session.waveSize());
}

/// Stops llc before it structures control flow, edits the IR, and lets it go on.
CapturedRun runLlcInHalves(Session& session, Command command, const std::string& text) {
  command.emplace_back("-stop-before=structurizecfg");
  CapturedRun first = session.runTool(command, text);
  // The IR is the first document of a YAML file.
  constexpr std::string_view kStart = "--- |\n";
  if (!first.status.succeeded() || !first.output.starts_with(kStart)) return first;
  std::string middle =
      first.output.substr(kStart.size(), first.output.find("\n...\n") - kStart.size());
  const bool hasLoops = loadPlugin<decltype(lockstepEditMidway)>("optimizer", "lockstepEditMidway")(
      session.triple(), middle);
  command.back() = "-start-before=structurizecfg";
  if (hasLoops && fault::merged_comparisons(true)) command.emplace_back("-disable-machine-cse");
  CapturedRun second = session.runTool(command, middle);
  second.errors.insert(0, first.errors);
  return second;
}

/// What crashes llc when it optimises fully may not when it optimises less.
CapturedRun runLlcPastCrash(Session& session, const Llc& llc, Command command,
                            const std::string& text) {
  const bool branches = contains(text, "br i1 ") || contains(text, "switch ");
  const bool inHalves = llc.version == 22 && branches && session.isAmd();
  const auto runOnce = [&] {
    return inHalves ? runLlcInHalves(session, command, text) : session.runTool(command, text);
  };
  CapturedRun run = runOnce();
  const unsigned level = session.deviceOptimization();
  if (run.status.signal != SIGSEGV || level <= 1 || !fault::crashes(session.isAmd())) return run;
  std::ranges::replace(command, fmt::format("-O{}", level), std::string("-O1"));
  CapturedRun again = runOnce();
  if (!again.status.succeeded()) return run;
  again.errors += fmt::format("warning: {} crashed at -O{}, so it made the code at -O1\n",
                              command.front(), level);
  return again;
}

StageResult runLlcWithFeatures(Session& session, const Llc& llc, const Command& base,
                               const std::string& text) {
  std::vector<std::string> features;
  if (session.isAmd()) {
    features = {waveFeature(session)};
  } else {
    for (const unsigned version : ptxVersionsFor(session, text)) {
      features.push_back(fmt::format("-mattr=+ptx{}", version));
    }
  }
  std::string firstError;
  for (const std::string& feature : features) {
    Command command = base;
    command.push_back(feature);
    CapturedRun run = runLlcPastCrash(session, llc, command, text);
    std::string diagnostics = diagnosticsOf(command, run);
    // llc only warns of a GPU that it does not know, and goes on to write code for another.
    const bool wrongGpu = contains(diagnostics, "is not a recognized processor");
    if (run.status.succeeded() && !wrongGpu && !run.output.empty()) {
      if (!session.isAmd()) run.output = resolveStandIns(std::move(run.output));
      if (!session.isAmd() && session.options().ptxVersion == 0)
        run.output = raiseVersionForInlinePtx(std::move(run.output));
      return {.product = std::move(run.output), .warnings = std::move(diagnostics)};
    }
    if (firstError.empty()) firstError = diagnostics.empty() ? "it wrote nothing" : diagnostics;
    if (wrongGpu || !mayNeedNewerPtx(diagnostics)) break;
  }
  fail("{} failed for {}:\n{}\n{}", base.front(), session.target().name, firstError,
       contains(firstError, "Cannot select")
           ? "note: the target may lack this operation; try a newer one with --target"
           : "note: --keep DIR saves the text that llc was given, and LOCKSTEP_LLC chooses another "
             "llc");
}

std::string runLlc(Session& session, const Llc& llc, const std::string& text, bool object) {
  Command command{llc.path,
                  "-mtriple=" + session.triple(),
                  fmt::format("-mcpu={}", session.target().name),
                  fmt::format("-O{}", session.deviceOptimization()),
                  object ? "-filetype=obj" : "-filetype=asm",
                  "-o",
                  "-"};
  if (!session.isAmd()) {
    // PTX has no directive for a file's folder, and no type for an integer wider than this.
    command.insert(command.end(), {"-dwarf-directory=0", "-expand-fp-convert-bits=64"});
  }
  if (llc.version >= 22) {
#define OPTION(name, vendors, option) \
  if (steersAround(#name, Vendors::vendors, session.isAmd())) command.emplace_back(option);
#include "compiler/backend/llc_faults.inc"
  }
  if (session.options().forCheck) {
    // Each access must keep its own line, its own lane and its place in memory.
    command.insert(
        command.end(),
        {"-enable-tail-merge=0", "-disable-machine-sink", "-amdgpu-atomic-optimizer-strategy=None",
         "-disable-promote-alloca-to-vector", "-disable-promote-alloca-to-lds"});
  }
  std::vector<std::string> key = command;
  key.insert(key.end(), {identityOf(llc.path), identityOf(pluginPath("optimizer")), keptLlcFault(),
                         waveFeature(session), std::to_string(session.options().ptxVersion), text});
  return session
      .run({fmt::format("llc ({}, LLVM {})", llc.path.string(), llc.version), key,
            [&] { return runLlcWithFeatures(session, llc, command, text); }})
      .product;
}

std::string linkCodeObject(Session& session, const std::string& object) {
  const fs::path lld = requireTool(kLld);
  const auto make = [&] {
    const fs::path input = session.scratchFile(".o");
    const fs::path output = session.scratchFile(".hsaco");
    writeFile(input, object);
    const Command command{lld, "-shared", "--no-undefined", input, "-o", output};
    const CapturedRun run = session.runTool(command);
    const std::string diagnostics =
        replaceAll(diagnosticsOf(command, run), input.string(), "device code");
    if (!run.status.succeeded()) throw Error::fromDiagnostics(diagnostics);
    return StageResult{.product = readFile(output), .warnings = diagnostics};
  };
  return session.run({"lld", {"code object", identityOf(lld), object}, make}).product;
}

std::string generateWith(Session& session, const Llc& llc, const std::string& text, Emit emit,
                         const std::string& stem) {
  if (!llc.defect.empty()) fail("{}", llc.defect);
  const std::string given = textForLlc(text, llc.version);
  session.keep(stem + ".ll", given);
  const bool wantsCodeObject = session.isAmd() && emit == Emit::Module;
  if (!wantsCodeObject || !session.options().keepFolder.empty()) {
    std::string assembly = runLlc(session, llc, given, false);
    session.keep(stem + std::string(session.target().features.assemblySuffix), assembly);
    if (!wantsCodeObject) return assembly;
  }
  std::string codeObject = linkCodeObject(session, runLlc(session, llc, given, true));
  session.keep(stem + ".hsaco", codeObject);
  return codeObject;
}

}  // namespace

std::string generateCode(Session& session, const std::string& text, Emit emit,
                         const std::string& stem) {
  if (emit == Emit::LlvmIr) {
    const std::vector<Llc> llcs = findLlcs(session.cache());
    const auto usable = std::ranges::find(llcs, "", &Llc::defect);
    std::string given = textForLlc(text, usable != llcs.end() ? usable->version : kLlvmVersion);
    session.keep(stem + ".ll", given);
    return given;
  }
  std::exception_ptr firstError;
  for (const Llc& llc : requireLlcs(session.cache())) {
    try {
      return generateWith(session, llc, text, emit, stem);
    } catch (const Error&) {
      session.reportProgress(fmt::format("{} did not succeed", llc.path.string()));
      if (!firstError) firstError = std::current_exception();
    }
  }
  std::rethrow_exception(firstError);
}

std::string assemble(Session& session, const Input& input) {
  std::error_code ignored;
  // The text is piped in, free of any byte order mark, under a line marker that restores its name.
  const std::string text = fmt::format("# 1 {:?}\n{}", input.name, input.contents);
  const fs::path folder = fs::absolute(input.name, ignored).parent_path();
  const Command command{requireTool(kAssembler),
                        "-triple=" + session.triple(),
                        fmt::format("-mcpu={}", session.target().name),
                        waveFeature(session),
                        "-filetype=obj",
                        "-g",
                        "-I",
                        folder,
                        "-o",
                        "-"};
  // The assembler does not tell which files it read, so this stage is not cached.
  const CapturedRun run = session.runTool(command, text);
  if (!run.status.succeeded()) throw Error::fromDiagnostics(diagnosticsOf(command, run));
  session.reportWarnings(diagnosticsOf(command, run));
  std::string codeObject = linkCodeObject(session, run.output);
  session.keep(input.stem() + ".hsaco", codeObject);
  return codeObject;
}

}  // namespace lockstep::compiler
