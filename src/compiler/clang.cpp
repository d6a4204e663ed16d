#include "compiler/clang.h"

#include <algorithm>

#include "compiler/clang_command.h"
#include "compiler/preamble.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

const Command kIncludeImplicitHeader{"-include", "lockstep/implicit.h"};

std::string withoutSummary(std::string_view diagnostics) {
  const size_t last = diagnostics.rfind('\n');
  const bool isSummary =
      last != std::string_view::npos && contains(diagnostics.substr(last), " generated");
  return std::string(isSummary ? diagnostics.substr(0, last) : diagnostics);
}

/// Runs a compilation, and learns from clang which files it read.
StageResult runClang(Session& session, Command command, std::string_view piped = {}) {
  const fs::path output = session.scratchFile(".out");
  const fs::path rule = session.scratchFile(".d");
  // The driver's own -MD is not passed on to every kind of device compilation.
  append(command, {"-Xclang", "-dependency-file", "-Xclang", rule, "-Xclang", "-MT", "-Xclang",
                   "output", "-Xclang", "-sys-header-deps", "-o", output});
  const CapturedRun run = session.runTool(command, piped);
  std::string diagnostics = withoutSummary(diagnosticsOf(command, run));
  if (run.status.succeeded()) {
    return {readFile(output),
            diagnostics,
            {parseDependencyFile(readFile(rule)), searchedFolders(command), {}}};
  }
  if (session.isAmd() && contains(diagnostics, "put constraint")) {
    diagnostics += fmt::format(
        "\nnote: inline PTX cannot be compiled for {}; guard it with #ifdef __LOCKSTEP_NVIDIA__",
        session.target().name);
  }
  throw Error::fromDiagnostics(diagnostics);
}

/// Headers that clang has parsed already, as the options that bring them in.
struct Prelude {
  Command options;
  std::set<std::string> files;
};

/// Adds `includes` to a precompiled prelude, or to an empty one. Empty if the result cannot be
/// kept.
std::optional<Prelude> precompile(Session& session, Command command, const Prelude& base,
                                  const Command& includes, const std::string& title) {
  append(command, base.options);
  append(command, includes);
  append(command, {"-S", "-emit-llvm", "-Xclang", "-emit-pch", "-fpch-instantiate-templates",
                   "-Xclang", "-fno-pch-timestamp", shareFolder() / "empty.cu"});
  const Cache& cache = session.cache();
  const auto make = [&] {
    StageResult result = runClang(session, command);
    result.product = cache.storeFile(result.product);
    result.dependencies.files.insert(base.files.begin(), base.files.end());
    return result;
  };
  const auto isUsable = [&](const std::string& file) { return cache.holdsFile(file); };
  StageResult made = session.run({title, keyOf(command), make, isUsable});
  if (made.product.empty()) return std::nullopt;
  // We compare the headers' contents; clang would compare their times.
  return Prelude{
      {"-Xclang", "-include-pch", "-Xclang", made.product, "-Xclang", "-fno-validate-pch"},
      std::move(made.dependencies.files)};
}

/// The implicit header is precompiled once for all sources. The library headers that a source opens
/// with are precompiled on top of it, so that an edit does not parse them again.
Prelude preludeFor(Session& session, const Command& command, const Input& input,
                   std::string_view side) {
  std::optional<Prelude> implicit;
  if (!session.cache().folder().empty()) {
    implicit = precompile(session, command, {}, kIncludeImplicitHeader,
                          fmt::format("precompile the implicit header ({})", side));
  }
  if (!implicit) return {kIncludeImplicitHeader, {}};

  Command includes;
  for (const std::string& header : leadingLibraryHeaders(input.contents)) {
    const auto isHeader = [&](const std::string& file) { return file.ends_with("/" + header); };
    if (std::ranges::none_of(implicit->files, isHeader)) append(includes, {"-include", header});
  }
  // A file that the user forces in comes before the source's own headers, and may configure them.
  if (includes.empty() || !forcedIncludes(session).empty()) return *implicit;
  try {
    return precompile(session, command, *implicit, includes,
                      fmt::format("precompile the headers of {} ({})", input.name, side))
        .value_or(*implicit);
  } catch (const Error&) {
    // The source itself will fail too, with the place of the #include.
    return *implicit;
  }
}

/// Has clang make room for the device code, which is not ready yet.
Command placeholderOptions(Session& session) {
  const fs::path placeholder = session.scratchFile(".image");
  writeFile(placeholder, "placeholder");
  if (session.options().relocatable)
    return {"-Xclang", "-fembed-offload-object=" + placeholder.string()};
  return {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder};
}

std::string compileSide(Session& session, const Input& input, Side side, const Command& output) {
  const std::string_view sideName = side == Side::Host ? "host" : "device";
  const Command base = clangCommand(session, input, side);
  const std::string identity = fmt::format("{}/{}", workingFolder(), input.name);
  const auto make = [&] {
    Prelude prelude;
    Command command = base;
    if (input.isSingleSource()) {
      prelude = preludeFor(session, base, input, sideName);
      append(command, prelude.options);
      if (side == Side::Host) append(command, placeholderOptions(session));
      // This tells the static kernels and variables of different sources apart.
      if (session.options().relocatable) command.push_back("-cuid=" + hashOf(identity));
    }
    append(command, forcedIncludes(session));
    append(command, output);
    command.push_back(input.argument());
    const std::string piped =
        fmt::format("#line 1 {:?}\n{}", input.name, withoutByteOrderMark(input.contents));
    StageResult result = runClang(session, command, input.onDisk ? "" : piped);
    result.dependencies.files.insert(prelude.files.begin(), prelude.files.end());
    return result;
  };
  std::vector<std::string> key = keyOf(base);
  append(key, forcedIncludes(session));
  append(key, output);
  append(key, {identity, input.contents});
  return session.run({fmt::format("clang {} ({})", input.name, sideName), key, make}).product;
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

std::string compileHostIr(Session& session, const std::string& text) {
  Command command = hostIrCommand(session);
  append(command, {"-c", "-", "-o", "-"});
  const auto make = [&] {
    CapturedRun run = session.runTool(command, text);
    if (!run.status.succeeded()) throw Error::fromDiagnostics(diagnosticsOf(command, run));
    return StageResult{.product = std::move(run.output)};
  };
  std::vector<std::string> key = keyOf(command);
  key.push_back(text);
  return session.run({"clang (host code with managed variables)", key, make}).product;
}

}  // namespace lockstep::compiler
