#include "compiler/rust/toolchain.h"

#include <algorithm>
#include <set>

#include "compiler/clang/clang_command.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

/// Rust 1.85 brought the 2024 edition.
constexpr unsigned kOldestRust = 85;

[[noreturn]] void failWithAdvice(std::string_view problem) {
  fail(
      "{}; Rust kernels need rustc 1.{} or newer (on Debian: apt install rustc-web; with rustup: "
      "rustup update stable), on PATH or in LOCKSTEP_RUSTC",
      problem, kOldestRust);
}

std::string ask(const Command& command) {
  const CapturedRun run = runCaptured(command);
  if (!run.status.succeeded()) {
    failWithAdvice(
        fmt::format("'{}' failed: {}", showCommand(command), diagnosticsOf(command, run)));
  }
  return run.output;
}

/// The value of a line of `rustc -vV`.
std::string_view fieldOf(std::string_view text, std::string_view name) {
  for (const std::string_view line : split(text, '\n')) {
    if (line.starts_with(name)) return trim(line.substr(name.size()));
  }
  return {};
}

unsigned partOf(std::string_view version, size_t index) {
  const std::vector<std::string_view> parts = split(version, '.');
  return index < parts.size() ? parseInteger<unsigned>(parts[index]).value_or(0) : 0;
}

std::set<std::string> filesBelow(const fs::path& folder, std::string_view extension) {
  std::set<std::string> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder, ignored)) {
    if (entry.path().extension() == extension) files.insert(entry.path());
  }
  return files;
}

/// Asked each time, because rustup chooses the toolchain by the folder and the environment.
Rustc locate(const fs::path& program) {
  const std::string answer = ask({program, "--print", "sysroot", "--print", "target-libdir"});
  const std::vector<std::string_view> lines = split(trim(answer), '\n');
  if (lines.size() != 2) failWithAdvice(fmt::format("'{}' is not rustc", program.string()));
  Rustc rustc{.path = findProgram(fmt::format("{}/bin/rustc", lines[0])).value_or(program)};
  for (const std::string& library : filesBelow(lines[1], ".rlib")) {
    const bool isCore = fs::path(library).filename().string().starts_with("libcore-");
    rustc.libraries.insert(isCore ? rustc.libraries.begin() : rustc.libraries.end(), library);
  }
  if (rustc.libraries.empty()) {
    failWithAdvice(fmt::format("'{}' has no standard library", program.string()));
  }
  rustc.identity = identityOf(rustc.path) + identityOf(rustc.libraries.front());
  return rustc;
}

/// Builds one of our two crates, unless the cache has it, and writes it to `output`.
void buildCrate(Session& session, const Rustc& rustc, Command command, const fs::path& output,
                const std::string& dependency = {}) {
  std::vector<std::string> key = command;
  append(key, {rustc.identity, dependency});
  const auto make = [&] {
    append(command, {"-L", output.parent_path(), "--cap-lints=allow", "-o", output});
    const CapturedRun run = session.runTool(command);
    if (!run.status.succeeded()) {
      fail("rustc {} cannot build the lockstep crate:\n{}", rustc.release,
           diagnosticsOf(command, run));
    }
    return StageResult{.product = readFile(output)};
  };
  writeFile(output, session.run({"rustc " + output.filename().string(), key, make}).product);
}

}  // namespace

Rustc requireRustc(const Cache& cache, const std::string& chosen) {
  const std::optional<fs::path> program = findProgram(chosen.empty() ? "rustc" : chosen);
  if (!program) {
    failWithAdvice(
        chosen.empty()
            ? "cannot find rustc"
            : fmt::format("LOCKSTEP_RUSTC is '{}', and there is no such program", chosen));
  }
  Rustc rustc = locate(*program);
  const std::string key = "rustc -vV " + rustc.identity;
  std::optional<std::string> version = cache.load(key);
  if (!version) cache.store(key, version.emplace(ask({rustc.path, "-vV"})));
  rustc.release = fieldOf(*version, "release:");
  if (partOf(rustc.release, 1) < kOldestRust)
    failWithAdvice(fmt::format("'{}' is rustc {}", program->string(), rustc.release));
  for (const std::string& file : filesBelow(shareFolder() / "rust", ".rs"))
    rustc.identity += identityOf(file);
  return rustc;
}

Command deviceOptions() {
  return {"-Copt-level=0", "-Cno-prepopulate-passes", "-Ccodegen-units=1",
          "-Csymbol-mangling-version=v0"};
}

Command rustcCommand(const Rustc& rustc, RustSide side) {
  Command command{rustc.path, "-Cdebug-assertions=off"};
  if (side == RustSide::Device) {
    append(command, deviceOptions());
    command.emplace_back("-Cpanic=abort");
  } else {
    // rustc would look for `cc`, which lockstep does not otherwise need.
    append(command, {"-Clinker=" + requireTool(kClang).string(), "-Clink-arg=-Qunused-arguments",
                     "-Clink-arg=--ld-path=" + requireTool(kLld).string()});
  }
  return command;
}

fs::path provideCrate(Session& session, const Rustc& rustc, RustSide side) {
  const fs::path sources = shareFolder() / "rust";
  const fs::path folder = session.scratchFile("");
  fs::create_directory(folder);

  Command macros = rustcCommand(rustc, RustSide::Host);
  append(macros, {"--edition=2024", "--crate-type=proc-macro", "--crate-name=lockstep_macros",
                  "--extern=proc_macro", "-Cstrip=symbols", sources / "macros/src/lib.rs"});
  buildCrate(session, rustc, macros, folder / "liblockstep_macros.so");

  Command crate = rustcCommand(rustc, side);
  append(crate, {"--edition=2024", "--crate-type=rlib", "--crate-name=lockstep",
                 "--extern=lockstep_macros", sources / "src/lib.rs"});
  // The second option fills the rlib with bitcode in the place of the host's code.
  if (side == RustSide::Device) append(crate, {"--cfg=lockstep_device", "-Clinker-plugin-lto"});
  // Two builds of the macros need not be equal, and the crate accepts only the one it was built
  // with.
  buildCrate(session, rustc, crate, folder / "liblockstep.rlib",
             readFile(folder / "liblockstep_macros.so"));
  return folder / "liblockstep.rlib";
}

}  // namespace lockstep::compiler
