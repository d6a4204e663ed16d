#include "compiler/compiler.h"

#include <algorithm>
#include <cctype>

#include "compiler/backend/backend.h"
#include "compiler/clang/clang.h"
#include "compiler/clang/needed_headers.h"
#include "compiler/device_code.h"
#include "compiler/linking/archive.h"
#include "compiler/parallel.h"
#include "compiler/program.h"
#include "support/error.h"
#include "support/text.h"
#include "target/amd_chips.h"

namespace lockstep::compiler {
namespace {

std::vector<Input> readInputs(const std::vector<Source>& sources) {
  if (sources.empty()) fail("there is no input to compile");
  std::vector<Input> inputs;
  for (const Source& source : sources) {
    Input& input = inputs.emplace_back(readInput(source));
    if (input.language == Language::LlvmBitcode) input = disassembleBitcode(input);
  }
  return inputs;
}

/// Whether it is worth a run of the preprocessor to learn if one of its headers includes HIP's.
bool mayBeHip(const Input& input, const CompileOptions& options) {
  const std::string& text = input.contents;
  for (size_t at = 0; (at = text.find("hip", at)) != std::string::npos; at += 3) {
    if (std::isupper(static_cast<unsigned char>(text[at + 3])) != 0) return true;
  }
  if (input.language == Language::Cuda) return options.wave64;
  return contains(text, "__global__") || contains(text, "__device__") || contains(text, "<<<");
}

const Target& chooseTarget(const std::vector<Input>& inputs, const CompileOptions& options,
                           const std::function<const Target&()>& nvidiaTarget) {
  if (!options.target.empty()) return requireTarget(options.target);
  for (const Input& input : inputs) {
    const TargetHint hint = targetHintOf(input);
    if (const Target* named = findTarget(hint.name)) return *named;
    if (hint.vendor == Vendor::Amd) return firstTargetOf(Vendor::Amd);
  }
  return nvidiaTarget();
}

unsigned chooseWaveSize(const std::vector<Input>& inputs, const CompileOptions& options,
                        const Target& target) {
  if (!target.features.hasWave64) {
    if (options.wave64)
      fail("{} has only waves of 32 lanes; --wave64 needs --target gfx1100", target.name);
    return 32;
  }
  unsigned chosen = options.wave64 || usualWaveSize(target) == 64 ? 64 : 0;
  for (const Input& input : inputs) {
    const unsigned own = targetHintOf(input).waveSize;
    if (own != 32 && own != 64) continue;
    if (chosen != 0 && own != chosen) {
      fail("'{}' was made for waves of {} lanes, not {}; use --wave64 for all inputs or for none",
           input.name, own, chosen);
    }
    chosen = own;
  }
  return chosen != 0 ? chosen : 32;
}

void checkOptions(const CompileOptions& options, const Target& target) {
  if (options.optimization.value_or(0) > 3) fail("the optimisation level must be from 0 to 3");
  if (options.ptxVersion == 0) return;
  if (target.ptxVersion == 0) fail("a PTX version means nothing for {}", target.name);
  if (options.ptxVersion < target.ptxVersion) {
    fail("{} needs PTX {}.{} or newer", target.name, target.ptxVersion / 10,
         target.ptxVersion % 10);
  }
}

/// PTX, RDNA3 assembly and code objects are past the compiler proper.
std::string passGpuCodeOn(Session& session, const Input& input, Emit emit) {
  if (targetHintOf(input).vendor != session.target().vendor()) {
    fail("'{}' is code for {} GPUs and cannot be built for {}; leave out --target", input.name,
         session.isAmd() ? "NVIDIA" : "AMD", session.target().name);
  }
  const Target* own = findTarget(targetHintOf(input).name);
  if (session.isAmd() && own != nullptr && !session.target().runs(*own))
    fail("'{}' is code for {}, not for {}; leave out --target", input.name, own->name,
         session.target().name);
  if (emit == Emit::LlvmIr || (emit == Emit::Assembly && input.language == Language::CodeObject)) {
    fail("'{}' is already past that stage; only --emit module applies to it", input.name);
  }
  const bool assembles = input.language == Language::AmdAssembly && emit == Emit::Module;
  return assembles ? assemble(session, input) : input.contents;
}

std::string buildDeviceCode(Session& session, const std::vector<Input>& inputs, Emit emit) {
  for (const Input& input : inputs) {
    if (input.isHostOnly()) fail("'{}' has no device code; a CUDA source is named .cu", input.name);
    if ((input.isGpuCode() || input.isShader()) && inputs.size() > 1) {
      fail("'{}' cannot be linked with other inputs; build it alone", input.name);
    }
  }
  const Input& first = inputs.front();
  if (first.isGpuCode()) return passGpuCodeOn(session, first, emit);
  auto modules =
      forEachInParallel(inputs, [&](const Input& input) { return toLlvm(session, input); });
  for (IrModule& module : modules) module.lacksHostCode = true;
  return compileModules(session, std::move(modules), emit, first.stem());
}

std::string build(Session& session, const std::vector<Input>& inputs, Emit emit) {
  const auto shader = std::ranges::find_if(inputs, &Input::isShader);
  if (shader != inputs.end() && emit != Emit::LlvmIr && emit != Emit::Assembly &&
      emit != Emit::Module)
    fail("'{}' is a shader, and makes no program; build it with --emit module", shader->name);
  if (emit == Emit::Executable) return buildProgram(session, inputs);
  if (emit == Emit::DeviceLink) return buildDeviceLink(session, inputs);
  if (emit != Emit::Object && emit != Emit::Preprocessed)
    return buildDeviceCode(session, inputs, emit);
  if (inputs.size() > 1) fail("an object is made from one source; build them one at a time");
  if (emit == Emit::Preprocessed) return preprocess(session, inputs.front());
  return buildObject(session, inputs.front()).contents;
}

Compiled compileInputs(const std::vector<Input>& inputs, Emit emit, const CompileOptions& options,
                       const std::function<const Target&()>& nvidiaTarget) {
  const Target& target = chooseTarget(inputs, options, nvidiaTarget);
  checkOptions(options, target);
  Session session(options, target, chooseWaveSize(inputs, options, target));
  session.reportProgress(
      fmt::format("target {}, waves of {} lanes", target.name, session.waveSize()));
  const bool hasCuda = std::ranges::count(inputs, Language::Cuda, &Input::language) != 0;
  return {build(session, inputs, emit), std::string(target.name), hasCuda ? 32 : session.waveSize(),
          session.filesRead(),          session.parameterTypes(), session.shader()};
}

}  // namespace

Compiled compile(const std::vector<Source>& sources, Emit emit, const CompileOptions& options,
                 const std::function<const Target&()>& nvidiaTarget) {
  std::vector<Input> inputs = readInputs(sources);
  const auto findHip = [&](bool inTheRest) {
    bool found = false;
    for (size_t index = 0; index < inputs.size(); ++index) {
      Input& input = inputs[index];
      if ((input.language != Language::Cxx && input.language != Language::Cuda) ||
          !sources[index].language.empty() || inTheRest == mayBeHip(input, options))
        continue;
      const Target& target = chooseTarget(inputs, options, nvidiaTarget);
      Session probe(options, target, usualWaveSize(target));
      if (!reachesHipRuntime(probe, input)) continue;
      input.language = Language::Hip;
      found = true;
    }
    return found;
  };
  findHip(/*inTheRest=*/false);
  CompileOptions attempt = options;
  if (options.relocatable) attempt.clangOptions.emplace_back("-D__CUDACC_RDC__");
  // A program of one source has no other device code to reach.
  if (emit == Emit::Executable && inputs.size() == 1 &&
      archivesNamedBy(options.linkOptions).empty())
    attempt.relocatable = false;
  for (;;) {
    try {
      return compileInputs(inputs, emit, attempt, nvidiaTarget);
    } catch (const Error& error) {
      // Where the output is whole, nothing else has to know that it is relocatable.
      const bool launchesFromKernels = contains(error.what(), "requires relocatable device code") &&
                                       !attempt.relocatable && emit != Emit::Object;
      attempt.relocatable |= launchesFromKernels;
      if (!addWhatIsMissed(error.what(), attempt) && !launchesFromKernels &&
          (!contains(error.what(), "pass -x hip") || !findHip(/*inTheRest=*/true)))
        throw;
    }
  }
}

}  // namespace lockstep::compiler
