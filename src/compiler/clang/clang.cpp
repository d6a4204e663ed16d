#include "compiler/clang/clang.h"

#include <map>

#include <algorithm>
#include "compiler/clang/clang_command.h"
#include "compiler/clang/nvcc_dialect.h"
#include "compiler/clang/prelude.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Has clang make room for the device code, which is not ready yet.
Command placeholderOptions(Session& session) {
  const fs::path placeholder = session.scratchFile(".image");
  writeFile(placeholder, "placeholder");
  if (session.options().relocatable)
    return {"-Xclang", "-fembed-offload-object=" + placeholder.string()};
  return {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder};
}

/// What clang's plugin has proposed so far: see nvcc_dialect.h.
struct Proposals {
  std::map<std::string, std::string, std::less<>> sources;
  // In the latest run.
  bool metOverload = false;
  bool metRedefinition = false;

  /// Whether there is another edit.
  bool read(const fs::path& file) {
    const std::string text = readFile(file);
    const std::vector<std::string_view> parts = split(text, '\0');
    metOverload = metRedefinition = false;
    bool edits = false;
    for (size_t at = 0; at + 2 < parts.size(); at += 2) {
      metOverload |= parts[at] == kMetOverload;
      metRedefinition |= parts[at] == kMetRedefinition;
      if (parts[at + 1].empty()) continue;
      sources[std::string(parts[at])] = parts[at + 1];
      edits = true;
    }
    return edits;
  }
};

/// Runs clang again, on edited sources, for as long as it refuses something that nvcc takes.
StageResult runClangWithEdits(Session& session, Command command, const Input& input,
                              Proposals& proposals) {
  std::string piped = input.onDisk ? ""
                                   : fmt::format("#line 1 {:?}\n{}", input.name,
                                                 withoutByteOrderMark(input.contents));
  if (!input.isSingleSource()) return runClang(session, command, piped);
  const fs::path proposal = session.scratchFile(".edits");
  append(command, {"-Xclang", fmt::format("-plugin-arg-{}", kDialectPlugin), "-Xclang", proposal});
  // Each round mends all that clang has reported, but clang stops after some twenty errors.
  constexpr unsigned kMostRounds = 30;
  for (unsigned round = 1;; ++round) {
    Command attempt = command;
    for (const auto& [name, text] : proposals.sources) {
      if (name == kPipedSource) {
        piped = text;
        continue;
      }
      const fs::path copy = session.scratchFile(".edited");
      writeFile(copy, text);
      append(attempt, {"-Xclang", "-remap-file", "-Xclang", name + ";" + copy.string()});
    }
    writeFile(proposal, "");
    try {
      return runClang(session, attempt, piped);
    } catch (const Error&) {
      if (!proposals.read(proposal) || round == kMostRounds) throw;
    }
  }
}

/// First takes a host and a device declaration of one signature for one function, as nvcc does. A
/// source that was written for clang may mean two, and then gets them.
StageResult runClangAsNvcc(Session& session, const Command& command, const Input& input) {
  Proposals proposals;
  if (input.language == Language::Cuda) {
    Command merging = command;
    merging.push_back(fmt::format("-Werror={}", kOverloadWarning));
    try {
      return runClangWithEdits(session, merging, input, proposals);
    } catch (const Error&) {
      if (!proposals.metRedefinition && !proposals.metOverload) throw;
      if (proposals.metRedefinition) proposals.sources.clear();
    }
  }
  return runClangWithEdits(session, command, input, proposals);
}

std::string compileSide(Session& session, const Input& input, Side side, const Command& output) {
  Command base = clangCommand(session, input, side);
  append(base, projectOptions(session));
  // One source may be compiled several times into a program, with different macros.
  const std::string identity = fmt::format("{}/{} {}", workingFolder(), input.name,
                                           join(session.options().clangOptions, " "));
  const auto make = [&] {
    Prelude prelude;
    Command command = base;
    if (input.isSingleSource()) {
      prelude = preludeFor(session, input, side);
      if (prelude.holdsProjectMacros) {
        const Command project = projectOptions(session);
        std::erase_if(command, [&](const std::string& word) {
          return word.starts_with("-D_") && std::ranges::count(project, word) != 0;
        });
      }
      append(command, prelude.options);
      if (side == Side::Host) append(command, placeholderOptions(session));
      // This tells the static kernels and variables of different sources apart. It also names a
      // symbol that each of HIP's host objects defines.
      if (session.options().relocatable || (session.isAmd() && side == Side::Host))
        command.push_back("-cuid=" + hashOf(identity + input.contents));
    }
    append(command, forcedIncludes(session));
    append(command, output);
    command.push_back(input.argument());
    StageResult result = runClangAsNvcc(session, command, input);
    result.dependencies.files.insert(prelude.dependencies.files.begin(),
                                     prelude.dependencies.files.end());
    return result;
  };
  std::vector<std::string> key = keyOf(base);
  append(key, forcedIncludes(session));
  append(key, output);
  append(key, {identity, input.contents});
  StageResult result =
      session.run({fmt::format("clang {} ({})", input.name, nameOf(side)), key, make});
  session.noteFilesRead(result.dependencies.files);
  return std::move(result.product);
}

const Command kToPlainBitcode{"-c", "-emit-llvm", "-Xclang", "-disable-llvm-passes"};

}  // namespace

std::string compileDeviceCode(Session& session, const Input& input) {
  return compileSide(session, input, Side::Device, kToPlainBitcode);
}

std::string compileHostCode(Session& session, const Input& input) {
  return compileSide(session, input, Side::Host, {"-c"});
}

std::string compileHostCodeToBitcode(Session& session, const Input& input) {
  return compileSide(session, input, Side::Host, kToPlainBitcode);
}

std::string preprocess(Session& session, const Input& input) {
  Command command =
      clangCommand(session, input, input.isSingleSource() ? Side::Device : Side::Host);
  append(command, projectOptions(session));
  if (input.isSingleSource()) append(command, {"-include", "lockstep/implicit.h"});
  append(command, forcedIncludes(session));
  append(command, {"-E", input.argument()});
  StageResult result = runClangAsNvcc(session, command, input);
  session.reportWarnings(result.warnings);
  session.noteFilesRead(result.dependencies.files);
  return std::move(result.product);
}

bool reachesHipRuntime(Session& session, const Input& input) {
  Command command = clangCommand(session, input, Side::Host);
  append(command, projectOptions(session));
  append(command, forcedIncludes(session));
  append(command, {"-w", "-E", input.argument()});
  const auto make = [&] {
    StageResult result = runClangAsNvcc(session, command, input);
    result.product = contains(result.product, "/hip/hip_runtime.h\"") ? "HIP" : "";
    return result;
  };
  std::vector<std::string> key = keyOf(command);
  append(key, {workingFolder(), input.contents});
  try {
    return !session.run({"look for HIP in " + input.name, key, make}).product.empty();
  } catch (const Error&) {
    // Compiling it will say what is wrong.
    return false;
  }
}

std::string compileHostIr(Session& session, const std::string& bitcode) {
  Command command = hostIrCommand(session);
  append(command, {"-c", "-", "-o", "-"});
  const auto make = [&] {
    CapturedRun run = session.runTool(command, bitcode);
    if (!run.status.succeeded()) throw Error::fromDiagnostics(diagnosticsOf(command, run));
    return StageResult{.product = std::move(run.output)};
  };
  std::vector<std::string> key = keyOf(command);
  key.push_back(bitcode);
  return session.run({"clang (host bitcode)", key, make}).product;
}

}  // namespace lockstep::compiler
