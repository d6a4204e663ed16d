#include "interfaces/nvcc/phases.h"

#include <algorithm>

#include "compiler/tools.h"
#include "interfaces/api/default_target.h"
#include "interfaces/cli/console.h"
#include "interfaces/cli/outputs.h"
#include "interfaces/nvcc/resources.h"
#include "interfaces/nvcc/toolkit.h"
#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/process.h"
#include "support/text.h"

namespace lockstep::nvcc {
namespace {

namespace fs = std::filesystem;

constexpr compiler::LlvmTool kArchiver{"llvm-ar", "llvm-22", "makes static libraries"};

std::string escapeForMake(std::string_view path) {
  return replaceAll(replaceAll(replaceAll(path, "$", "$$"), " ", "\\ "), "#", "\\#");
}

class Build {
 public:
  explicit Build(const Invocation& invocation)
      : invocation_(invocation), options_(cli::reportingOptions(invocation.build)) {
    const std::vector<std::string>& wanted = invocation.architectures;
    // Asking for the GPU takes time, and matters only if there is a choice.
    options_.target =
        chooseTarget(wanted, wanted.size() > 1 ? api::detectTarget() : defaultTarget());
    if (invocation.build.verbose)
      cli::printDiagnostics(
          describeToolkit(options_.target.empty() ? api::detectTarget().name : options_.target));
    if (std::ranges::count(options_.clangOptions, "-w") != 0) return;
    for (const std::string& option : invocation.ignored)
      cli::printMessage(fmt::format("warning: {} has no effect here", option));
  }

  /// One output for all the inputs.
  fs::path combine(Emit emit, const char* defaultName) const {
    const fs::path output = outputOr(defaultName);
    write(output, compile(inputs(), emit, options_), inputs().front(), emit == Emit::Executable);
    return output;
  }

  /// One output for each input.
  void translate(Emit emit, const char* extension) const {
    if (inputs().size() > 1 && !invocation_.build.output.empty())
      fail("-o names one file, but there are {} inputs", inputs().size());
    for (const Source& input : inputs()) {
      write(outputOr(nameAfter(input, extension)), compile({input}, emit, options_), input);
    }
  }

  /// Old Makefiles ask for this file and never use it.
  void declineHostSource() const {
    constexpr std::string_view kWhy = "lockstep-nvcc cannot turn CUDA into C++; use -c for -cuda";
    cli::printMessage(fmt::format("warning: {}", kWhy));
    for (const Source& input : inputs()) {
      write(outputOr(nameAfter(input, ".cu.cpp.ii")),
            {.bytes = fmt::format("static_assert(false, \"{}\");\n", kWhy)}, input);
    }
  }

  void archive() const {
    const TemporaryFolder folder;
    const fs::path library = folder.path() / "library.a";
    Command command{compiler::requireTool(kArchiver), "qcsL", library};
    for (const Source& input : inputs()) {
      const fs::path own = folder.path() / std::to_string(command.size());
      fs::create_directory(own);
      command.push_back(own / nameAfter(input, ".o"));
      writeFile(command.back(), compile({input}, Emit::Object, options_).bytes);
    }
    const CapturedRun run = runCaptured(command);
    if (!run.status.succeeded()) throw Error::fromDiagnostics(std::string(trim(run.errors)));
    write(outputOr("a.a"), {.bytes = readFile(library)}, inputs().front());
  }

  /// The expanded sources or their rules, to standard output unless a file is named.
  void describe(bool asRules) const {
    std::string text;
    for (const Source& input : inputs()) {
      const Compiled expanded = compile({input}, Emit::Preprocessed, options_);
      const fs::path object = fs::path(invocation_.outputFolder) / nameAfter(input, ".o");
      text += asRules ? ruleFor(object, input, expanded.filesRead) : expanded.bytes;
    }
    const std::string& ruleFile = invocation_.rule.file;
    const std::string file = asRules && !ruleFile.empty() ? ruleFile : invocation_.build.output;
    file.empty() ? cli::printOutput(text) : cli::writeOutput(file, text, inputs());
  }

  /// The cache has what the build has just made of them.
  void showResources() const {
    for (const Source& input : inputs()) {
      const std::string language =
          input.language.empty() ? fs::path(input.name).extension().string() : input.language;
      if (language != ".cu" && language != ".hip") continue;
      if (options_.relocatable)
        return cli::printMessage(
            "warning: relocatable kernels have no resources yet; ask 'lockstep inspect PROGRAM'");
      CompileOptions quiet = options_;
      quiet.onWarning = [](std::string_view) {};
      cli::printDiagnostics(trim(describeResources(compile({input}, Emit::Module, quiet).bytes)));
    }
  }

 private:
  const std::vector<Source>& inputs() const { return invocation_.build.inputs; }

  static std::string nameAfter(const Source& input, const char* extension) {
    return fs::path(input.name).stem().string() + extension;
  }

  fs::path outputOr(const std::string& defaultName) const {
    const std::string& named = invocation_.build.output;
    return named.empty() ? fs::path(invocation_.outputFolder) / defaultName : fs::path(named);
  }

  std::string ruleFor(const fs::path& output, const Source& input,
                      const std::vector<std::string>& filesRead) const {
    const RuleOptions& rule = invocation_.rule;
    std::string text =
        fmt::format("{} : {}", rule.target.empty() ? escapeForMake(output.string()) : rule.target,
                    escapeForMake(input.name));
    std::string phony;
    const std::string ours = shareFolder();
    for (const std::string& file : filesRead) {
      const bool isSystem = file.starts_with("/usr/") || file.starts_with(ours);
      if (file == input.name || (isSystem && rule.skipsSystemHeaders)) continue;
      text += " \\\n    " + escapeForMake(file);
      if (rule.hasPhonyHeaders) phony += "\n" + escapeForMake(file) + ":\n";
    }
    return text + "\n" + phony;
  }

  void write(const fs::path& output, const Compiled& compiled, const Source& input,
             bool executable = false) const {
    const RuleOptions& rule = invocation_.rule;
    if (rule.besideOutput) {
      const fs::path file =
          rule.file.empty() ? fs::path(output).replace_extension(".d") : fs::path(rule.file);
      cli::writeOutput(file, ruleFor(output, input, compiled.filesRead), inputs());
    }
    cli::writeOutput(output, compiled.bytes, inputs(), executable);
  }

  const Invocation& invocation_;
  CompileOptions options_;
};

int run(const fs::path& program, const std::vector<std::string>& arguments) {
  Command command{fs::absolute(program)};
  command.insert(command.end(), arguments.begin(), arguments.end());
  return runInForeground(command).code;
}

}  // namespace

int perform(const Invocation& invocation) {
  // Build systems learn about the host's compiler in this way.
  for (const std::string& option : invocation.build.compile.hostOptions) {
    if (isAmong(option, "--version -dumpversion -dumpmachine"))
      return runInForeground({compiler::requireTool(compiler::kClang), option}).code;
  }
  if (invocation.build.inputs.empty()) fail("there is nothing to build; see --help");
  const Build build(invocation);
  switch (invocation.phase) {
    case Phase::Run:
      return run(build.combine(Emit::Executable, "a.out"), invocation.build.rest);
    case Phase::Link:
      build.combine(Emit::Executable, "a.out");
      break;
    case Phase::DeviceLink:
      build.combine(Emit::DeviceLink, "a_dlink.o");
      break;
    case Phase::Library:
      build.archive();
      break;
    case Phase::Compile:
      build.translate(Emit::Object, ".o");
      break;
    case Phase::Ptx:
      build.translate(Emit::Assembly, ".ptx");
      break;
    // Drivers tell the kind of a module from its contents, so these two can hold PTX.
    case Phase::Cubin:
      build.translate(Emit::Module, ".cubin");
      break;
    case Phase::Fatbin:
      build.translate(Emit::Module, ".fatbin");
      break;
    case Phase::Assembly:
      build.translate(Emit::Assembly, ".s");
      break;
    case Phase::CodeObject:
      build.translate(Emit::Module, ".hsaco");
      break;
    case Phase::HostSource:
      build.declineHostSource();
      break;
    case Phase::Expand:
    case Phase::Rules:
      build.describe(invocation.phase == Phase::Rules);
      return 0;
  }
  if (invocation.showsResources) build.showResources();
  return 0;
}

}  // namespace lockstep::nvcc
