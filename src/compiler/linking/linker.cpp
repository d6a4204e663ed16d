#include "compiler/linking/linker.h"

#include <algorithm>

#include "compiler/clang/clang_command.h"
#include "compiler/linking/openmp.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Our runtime, the forwarder or one of our headers takes the place of these vendors' libraries.
bool isReplacedLibrary(std::string_view option) {
  return option.starts_with("-l") &&
         isAmong(replaceAll(option.substr(2), "_static", ""),
                 "cuda cudart cudadevrt culibos cublas cublasLt curand cufft nvrtc nvrtc-builtins "
                 "nvidia-ml nccl nvToolsExt amdhip64 hiprtc hipblas hiprand");
}

/// The command that links `files`, which hold `inputs`, less what names its outputs.
Command linkCommand(const CompileOptions& options, const std::vector<Input>& inputs,
                    const Command& files) {
  const std::string libraries = privateLibraryFolder();
  // Our folder is searched first, so that -lcudart means ours wherever an SDK is.
  Command command{requireTool(kClang), "--driver-mode=g++", "-Qunused-arguments",
                  "--ld-path=" + requireTool(kLld).string(), "-L" + libraries};
  append(command, files);
  append(command, options.hostOptions);
  std::ranges::remove_copy_if(options.linkOptions, std::back_inserter(command), isReplacedLibrary);
  chooseOpenMpRuntime(command, inputs);

  // The old kind of rpath outranks LD_LIBRARY_PATH, where NVIDIA's runtime may be. It leads to a
  // folder without our libcuda, which would hide a real driver.
  append(command,
         {"-Xlinker", "-rpath", "-Xlinker", libraries + "/runtime",
          "-Wl,--disable-new-dtags,--as-needed", "-lcudart", "-llockstep-cuda", "-pthread"});
  return command;
}

StageResult runLinker(Session& session, const std::vector<Input>& inputs) {
  Command files;
  std::map<std::string, std::string> namesOfCopies;
  for (const Input& input : inputs) {
    files.push_back(input.onDisk ? input.argument() : session.scratchFile(".o").string());
    if (input.onDisk) continue;
    writeFile(files.back(), input.contents);
    namesOfCopies[files.back()] = input.name;
  }
  const fs::path program = session.scratchFile(".out");
  const fs::path rule = session.scratchFile(".d");
  Command command = linkCommand(session.options(), inputs, files);
  append(command, {"-Xlinker", "--dependency-file=" + rule.string(), "-o", program});

  const CapturedRun run = session.runTool(command);
  std::string diagnostics = diagnosticsOf(command, run);
  for (const auto& [copy, name] : namesOfCopies) diagnostics = replaceAll(diagnostics, copy, name);
  if (contains(diagnostics, "undefined symbol: main\n")) throw NoMain(inputs.back().name);
  if (!run.status.succeeded())
    throw Error::fromDiagnostics(diagnostics + adviceOnOpenMp(diagnostics));

  Dependencies dependencies{parseDependencyFile(readFile(rule)), searchedFolders(command), {}};
  for (const auto& [copy, name] : namesOfCopies)
    dependencies.files.erase(fs::path(copy).lexically_normal());
  // A shared library that appears is preferred to the archive that was found.
  for (const std::string& name : valuesOf(command, {"-l"})) {
    dependencies.probes.insert({fmt::format("lib{}.so", name), fmt::format("lib{}.a", name)});
  }
  return {readFile(program), diagnostics, dependencies};
}

}  // namespace

std::string linkProgram(Session& session, const std::vector<Input>& inputs) {
  std::vector<std::string> key = keyOf(linkCommand(session.options(), inputs, {}));
  for (const Input& input : inputs) append(key, {input.name, hashOf(input.contents)});
  return session.run({"link", key, [&] { return runLinker(session, inputs); }}).product;
}

}  // namespace lockstep::compiler
