#include "compiler/clang.h"

#include <algorithm>

#include "compiler/preamble.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/hash.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

namespace fs = std::filesystem;

enum class Side { Host, Device };

const Command kIncludeImplicitHeader{"-include", "lockstep/implicit.h"};

void append(Command& command, const Command& more) {
  command.insert(command.end(), more.begin(), more.end());
}

/// The folders named by options such as "-Iinclude", in either their joined or two-word form.
std::set<std::string> foldersIn(const Command& command,
                                std::initializer_list<std::string_view> options) {
  std::set<std::string> folders;
  for (size_t i = 0; i < command.size(); ++i) {
    for (const std::string_view option : options) {
      if (!command[i].starts_with(option)) continue;
      const bool joined = command[i] != option || i + 1 == command.size();
      folders.insert(joined ? command[i].substr(option.size()) : command[i + 1]);
    }
  }
  return folders;
}

/// The folders in which clang looks for headers or libraries, less those of the system that it
/// finds something in anyway.
std::set<std::string> searchedFolders(const Command& command) {
  std::set<std::string> folders = foldersIn(command, {"-I", "-isystem", "-iquote", "-L"});
  for (const char* variable : {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"}) {
    const std::string value = environmentVariable(variable);
    for (const std::string_view folder : split(value, ':')) {
      if (!folder.empty()) folders.emplace(folder);
    }
  }
  folders.insert({"/usr/local/include", "/usr/local/lib"});
  return folders;
}

/// What decides the outcome of a clang command, other than the files that it reads.
std::vector<std::string> keyOf(Command command, bool dependsOnWorkingFolder) {
  std::vector<std::string> folders;
  for (const std::string& folder : searchedFolders(command)) {
    dependsOnWorkingFolder |= !folder.starts_with('/');
    folders.push_back(folder);
  }
  std::error_code ignored;
  append(command, {identityOf(command.front()), join(folders, ":"), environmentVariable("CPATH"),
                   dependsOnWorkingFolder ? fs::current_path(ignored).string() : ""});
  return command;
}

Command offloadOptions(const Session& session, const Input& input) {
  const Target& target = session.target();
  Command options;
  if (session.isAmd()) {
    options = {"-x", "hip", "-D__LOCKSTEP_AMD__", "-mprintf-kind=buffered",
               "--rocm-path=/nonexistent"};
    if (session.waveSize() == 64) options.push_back("-mwavefrontsize64");
  } else {
    // Every builtin is on offer here; the PTX version is settled when llc runs. The SDK version
    // selects the launch sequence that current runtimes have.
    options = {"-x",
               "cuda",
               "-D__LOCKSTEP_NVIDIA__",
               "--cuda-feature=+ptx90",
               "-Xclang",
               "-target-sdk-version=12.8"};
  }
  append(options, {"-nogpuinc", "-nogpulib", "--cuda-path=/nonexistent", "-Qunused-arguments",
                   "--no-offload-new-driver", "-fuse-cuid=none",
                   fmt::format("--offload-arch={}", target.name), "-D__LOCKSTEP__",
                   fmt::format("-D__LOCKSTEP_WAVE_SIZE__={}", session.waveSize())});
  if (input.language == Language::Hip) options.push_back("-D__LOCKSTEP_HIP_SOURCE__");
  if (session.options().fastMath) options.push_back("-D__LOCKSTEP_FAST_MATH__");
  return options;
}

Command deviceOptions(const Session& session) {
  // Line tables are always made, to place the optimizer's errors; it drops them unless asked.
  Command options{"--cuda-device-only",
                  fmt::format("-O{}", session.deviceOptimization()),
                  "-Xclang",
                  "-disable-llvm-passes",
                  "-ffp-contract=fast-honor-pragmas",
                  session.isAmd() ? "-gline-tables-only" : "-gline-directives-only"};
  if (session.options().fastMath) {
    append(options,
           {"-fgpu-flush-denormals-to-zero", "-fno-hip-fp32-correctly-rounded-divide-sqrt"});
  }
  return options;
}

Command hostOptions(const Session& session) {
  Command options{fmt::format("-O{}", session.options().optimization.value_or(0)), "-fPIC",
                  "-ffp-contract=off"};
  if (session.options().debugInfo) options.push_back("-g");
  return options;
}

/// The command for one side of a source, less what names the input and the output.
Command baseCommand(const Session& session, const Input& input, Side side) {
  const bool isC = input.language == Language::C;
  Command command{requireTool(kClang), "-fno-crash-diagnostics", "-isystem",
                  shareFolder() / "include"};
  if (!isC) command.push_back("-std=c++17");
  append(command, input.isSingleSource() ? offloadOptions(session, input)
                                         : Command{"-x", isC ? "c" : "c++"});
  if (input.isSingleSource() && side == Side::Host) command.push_back("--cuda-host-only");
  append(command, side == Side::Device ? deviceOptions(session) : hostOptions(session));
  for (const std::string& option : session.options().clangOptions) {
    // One -std= serves a mix of C and C++ sources; it goes to those of its language.
    if (!option.starts_with("-std=") || contains(option, "++") != isC) command.push_back(option);
  }
  if (side == Side::Host) append(command, session.options().hostOptions);
  return command;
}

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
  StageResult made = session.run({title, keyOf(command, false), make, isUsable});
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
  if (includes.empty() || !foldersIn(command, {"-include"}).empty()) return *implicit;
  try {
    return precompile(session, command, *implicit, includes,
                      fmt::format("precompile the headers of {} ({})", input.name, side))
        .value_or(*implicit);
  } catch (const Error&) {
    // The source itself will fail too, with the place of the #include.
    return *implicit;
  }
}

std::string compileSide(Session& session, const Input& input, Side side) {
  const std::string_view sideName = side == Side::Host ? "host" : "device";
  const Command base = baseCommand(session, input, side);
  const auto make = [&] {
    const Prelude prelude =
        input.isSingleSource() ? preludeFor(session, base, input, sideName) : Prelude();
    Command command = base;
    append(command, prelude.options);
    if (side == Side::Device) {
      command.push_back("-emit-llvm");
    } else if (input.isSingleSource()) {
      const fs::path placeholder = session.scratchFile(".image");
      writeFile(placeholder, "placeholder");
      append(command, {"-Xclang", "-fcuda-include-gpubinary", "-Xclang", placeholder});
    }
    append(command, {"-c", input.argument()});
    const std::string piped =
        fmt::format("#line 1 {:?}\n{}", input.name, withoutByteOrderMark(input.contents));
    StageResult result = runClang(session, command, input.onDisk ? "" : piped);
    result.dependencies.files.insert(prelude.files.begin(), prelude.files.end());
    return result;
  };
  std::vector<std::string> key = keyOf(base, true);
  append(key, {input.name, input.contents});
  return session.run({fmt::format("clang {} ({})", input.name, sideName), key, make}).product;
}

}  // namespace

std::string compileDeviceCode(Session& session, const Input& input) {
  return compileSide(session, input, Side::Device);
}

std::string compileHostCode(Session& session, const Input& input) {
  return compileSide(session, input, Side::Host);
}

std::string_view imageSection(const Session& session) {
  return session.isAmd() ? ".hip_fatbin" : ".nv_fatbin";
}

std::string linkProgram(Session& session, const std::vector<Input>& inputs) {
  const std::string libraries = privateLibraryFolder();
  // Our folder is searched first, so that -lcudart means ours wherever an SDK is.
  const Command head{requireTool(kClang), "--driver-mode=g++", "-Qunused-arguments",
                     "--ld-path=" + requireTool(kLld).string(), "-L" + libraries};
  Command tail = session.options().hostOptions;
  append(tail, session.options().linkOptions);
  // The old kind of rpath outranks LD_LIBRARY_PATH, where NVIDIA's runtime may be. Unless the
  // program asks for our libcuda, it leads to a folder without one, which would hide a real driver.
  const bool usesDriver = std::ranges::count(tail, "-lcuda") != 0;
  append(tail, {"-Xlinker", "-rpath", "-Xlinker", usesDriver ? libraries : libraries + "/runtime",
                "-Wl,--disable-new-dtags,--as-needed", "-lcudart", "-pthread"});

  Command whole = head;
  append(whole, tail);
  std::vector<std::string> key = keyOf(whole, false);
  for (const Input& input : inputs) append(key, {input.name, hashOf(input.contents)});

  const auto make = [&] {
    const fs::path program = session.scratchFile(".out");
    const fs::path rule = session.scratchFile(".d");
    Command command = head;
    std::map<std::string, std::string> namesOfCopies;
    for (const Input& input : inputs) {
      command.push_back(input.onDisk ? input.argument() : session.scratchFile(".o").string());
      if (input.onDisk) continue;
      writeFile(command.back(), input.contents);
      namesOfCopies[command.back()] = input.name;
    }
    append(command, tail);
    append(command, {"-Xlinker", "--dependency-file=" + rule.string(), "-o", program});
    const CapturedRun run = session.runTool(command);
    std::string diagnostics = diagnosticsOf(command, run);
    for (const auto& [copy, name] : namesOfCopies)
      diagnostics = replaceAll(diagnostics, copy, name);
    if (!run.status.succeeded()) throw Error::fromDiagnostics(diagnostics);
    Dependencies dependencies{parseDependencyFile(readFile(rule)), searchedFolders(command), {}};
    for (const auto& [copy, name] : namesOfCopies) {
      dependencies.files.erase(fs::path(copy).lexically_normal());
    }
    // A shared library that appears is preferred to the archive that was found.
    for (const std::string& name : foldersIn(command, {"-l"})) {
      dependencies.probes.insert({fmt::format("lib{}.so", name), fmt::format("lib{}.a", name)});
    }
    return StageResult{readFile(program), diagnostics, dependencies};
  };
  return session.run({"link", key, make}).product;
}

}  // namespace lockstep::compiler
