#include "compiler/rust/rustc.h"

#include <algorithm>
#include <cctype>

#include "compiler/clang/clang_command.h"
#include "compiler/device_code.h"
#include "compiler/rust/kernels.h"
#include "compiler/rust/toolchain.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kNoMainError = "error[E0601]";

std::string crateNameOf(const Input& input) {
  std::string name = input.stem();
  std::ranges::replace_if(
      name, [](unsigned char character) { return !std::isalnum(character); }, '_');
  const bool isTaken = name == "core" || name == "alloc" || name == "std" || name == "lockstep";
  return isTaken || name.empty() || std::isdigit(name.front()) ? "_" + name : name;
}

/// -DNAME and -DNAME=VALUE become --cfg, and -std=YEAR the edition.
Command sourceOptions(const Session& session, const Input& input) {
  Command options{"--crate-name=" + crateNameOf(input), "--edition=2024"};
  for (const std::string& option : session.options().clangOptions) {
    if (option.starts_with("-std=20")) options[1] = "--edition=" + option.substr(5);
  }
  for (const std::string& definition : valuesOf(session.options().clangOptions, {"-D"})) {
    const size_t equals = definition.find('=');
    options.push_back("--cfg=" + definition.substr(0, equals));
    if (equals != std::string::npos)
      options.back() += fmt::format("={:?}", definition.substr(equals + 1));
  }
  return options;
}

/// Whether the code has the word `main`. A macro or a `use` can supply the function, too.
bool mayHaveMain(const Input& input) {
  const auto isInWord = [](unsigned char c) { return std::isalnum(c) || c == '_'; };
  return std::ranges::any_of(split(input.contents, '\n'), [&](std::string_view line) {
    std::string code(trim(line).starts_with("//") ? "" : line);
    std::ranges::replace_if(code, std::not_fn(isInWord), ' ');
    return contains(" " + code + " ", " main ");
  });
}

std::string withNotes(std::string diagnostics) {
  if (contains(diagnostics, "duplicate lang item `panic_impl`")) {
    diagnostics += "\nnote: lockstep reports panics itself; remove the #[panic_handler]";
  }
  return diagnostics;
}

/// One run of rustc on the user's source.
class SourceBuild {
 public:
  SourceBuild(Session& session, const Rustc& rustc, const Input& input, RustSide side)
      : session_(session),
        name_(crateNameOf(input)),
        crate_(provideCrate(session, rustc, side)),
        command_(rustcCommand(rustc, side)) {
    append(command_, sourceOptions(session, input));
    append(command_, {"-L", crate_.parent_path(), "--extern=lockstep=" + crate_.string()});
    if (input.onDisk) {
      command_.push_back(input.argument());
      return;
    }
    copy_ = crate_.parent_path() / "source.rs";
    writeFile(copy_, input.contents);
    append(command_, {fmt::format("--remap-path-prefix={}={}", copy_.string(), input.name), copy_});
  }

  const fs::path& crate() const { return crate_; }

  /// `kind` is rustc's name for the output. Empty if a program turns out to have no `main`.
  std::optional<StageResult> run(const Command& options, std::string_view kind) {
    fs::path output = crate_.parent_path() / name_;
    const fs::path rule = fs::path(output) += ".d";
    if (kind == "llvm-bc") output += ".bc";
    Command command = command_;
    append(command, options);
    append(command, {fmt::format("--emit={},dep-info", kind), "--out-dir", crate_.parent_path()});
    const CapturedRun run = session_.runTool(command);
    const std::string diagnostics = diagnosticsOf(command, run);
    if (contains(diagnostics, kNoMainError)) return std::nullopt;
    if (!run.status.succeeded()) throw Error::fromDiagnostics(withNotes(diagnostics));
    return StageResult{readFile(output), diagnostics, dependenciesIn(readFile(rule))};
  }

 private:
  Dependencies dependenciesIn(const std::string& rule) const {
    Dependencies dependencies{parseDependencyFile(rule), {}, {}};
    dependencies.files.erase(copy_);
    // What env! read is not in the key. A file that cannot be read keeps the result out of the
    // cache.
    if (contains(rule, "# env-dep:")) dependencies.files.emplace();
    return dependencies;
  }

  Session& session_;
  const std::string name_;
  const fs::path crate_;
  Command command_;
  fs::path copy_;
};

std::vector<std::string> keyFor(const Session& session, const Rustc& rustc, const Input& input) {
  std::vector<std::string> key = sourceOptions(session, input);
  append(key, {rustc.identity, workingFolder(), input.name, input.contents});
  return key;
}

StageResult compileAndImport(Session& session, const Rustc& rustc, const Input& input) {
  SourceBuild build(session, rustc, input, RustSide::Device);
  const auto compileAs = [&](const char* type) {
    return build.run(
        {"--crate-type", type,
         session.options().forDebugger ? "-Cdebuginfo=2" : "-Cdebuginfo=line-tables-only"},
        "llvm-bc");
  };
  // Generic kernels exist only where `main` reaches them, and a program's types have other ids.
  std::optional<StageResult> program = mayHaveMain(input) ? compileAs("bin") : std::nullopt;
  StageResult result = program ? *std::move(program) : compileAs("rlib").value_or(StageResult{});
  result.product = importKernels(
      session, rustc,
      {.name = input.name, .bitcode = {std::move(result.product)}, .crate = build.crate()});
  return result;
}

std::string kernelsOf(Session& session, const Rustc& rustc, const Input& input) {
  std::vector<std::string> key = keyFor(session, rustc, input);
  append(key,
         {identityOf(privateLibraryFolder() / "liblockstep-optimizer.so"),
          std::string(session.target().name), session.options().forDebugger ? "variables" : ""});
  const auto make = [&] { return compileAndImport(session, rustc, input); };
  std::string text = session.run({"rustc, kernels of " + input.name, key, make}).product;
  session.keep(input.stem() + ".rustc.ll", text);
  return text;
}

std::string objectOf(Session& session, const Rustc& rustc, const Input& input) {
  return objectWithKernels(session, input.name, kernelsOf(session, rustc, input));
}

}  // namespace

std::string compileRustKernels(Session& session, const Input& input) {
  std::string text = kernelsOf(session, requireRustc(session.cache()), input);
  if (!contains(text, kKernelMark)) {
    failAt(
        {input.name},
        "there is no kernel; mark a function with #[lockstep::kernel]. A generic one is compiled "
        "only for the types that it is launched with");
  }
  return text;
}

std::string buildRustObject(Session& session, const Input& input) {
  return objectOf(session, requireRustc(session.cache()), input);
}

std::string buildRustProgram(Session& session, const Input& input) {
  const Rustc rustc = requireRustc(session.cache());
  if (!mayHaveMain(input)) throw NoMain(input.name);
  const std::string object = objectOf(session, rustc, input);
  // The warnings have been shown with the kernels.
  Command options{"--crate-type=bin", "--cap-lints=allow",
                  fmt::format("-Copt-level={}", session.options().optimization.value_or(0)),
                  session.options().debugInfo ? "-g" : "-Cstrip=debuginfo"};
  for (const std::string& option : session.options().linkOptions)
    options.push_back("-Clink-arg=" + option);
  std::vector<std::string> key = keyFor(session, rustc, input);
  append(key, options);
  key.push_back(object);

  const auto make = [&] {
    const fs::path file = session.scratchFile(".o");
    writeFile(file, object);
    options.push_back("-Clink-arg=" + file.string());
    std::optional<StageResult> result =
        SourceBuild(session, rustc, input, RustSide::Host).run(options, "link");
    if (!result) throw NoMain(input.name);
    // rustc does not tell which libraries the linker read.
    if (!session.options().linkOptions.empty()) result->dependencies.files.emplace();
    return *std::move(result);
  };
  std::string program = session.run({"rustc, host code of " + input.name, key, make}).product;
  session.keep(input.stem() + ".out", program, true);
  return program;
}

}  // namespace lockstep::compiler
