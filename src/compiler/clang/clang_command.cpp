#include "compiler/clang/clang_command.h"

#include <algorithm>
#include <array>

#include "compiler/clang/vendor_sdk.h"
#include "compiler/function_marks.h"
#include "compiler/tools.h"
#include "support/error.h"
#include "support/installation.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr std::array kSearchVariables{"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                      "LIBRARY_PATH"};
constexpr const char* kHipSourceMacro = "-D__LOCKSTEP_HIP_SOURCE__";

bool isForcedInclude(const std::string& option) { return option.starts_with("-include"); }

bool isProjectOption(const std::string& option) {
  return option.starts_with("-D") || option.starts_with("-U") || option.starts_with("-I") ||
         option.starts_with("-isystem");
}

Command userOptions(const Session& session, bool (*isWanted)(const std::string&)) {
  Command options;
  std::ranges::copy_if(session.options().clangOptions, std::back_inserter(options), isWanted);
  return options;
}

/// Makefiles and CPATH often name a vendor's SDK. Its headers must not hide ours, and clang
/// searches a folder that is named in both ways only where -idirafter puts it.
Command demoteVendorHeaders(const Session& session) {
  Command options;
  for (const std::string& folder : searchedFolders(projectOptions(session))) {
    if (holdsVendorHeaders(folder)) append(options, {"-idirafter", folder});
  }
  return options;
}

/// An SDK that is installed among the system's headers counts only if the user names its folder.
Command hideVendorHeaders(Session& session) {
  const std::set<std::string> named = valuesOf(projectOptions(session), {"-I", "-isystem"});
  std::vector<std::string> hidden;
  for (const char* folder : {"/usr/local/include", "/usr/include"}) {
    if (!named.contains(folder)) append(hidden, vendorEntriesOf(folder));
  }
  if (hidden.empty()) return {};
  const std::filesystem::path overlay = session.scratchFile(".yaml");
  writeFile(overlay, overlayThatHides(hidden));
  return {"-ivfsoverlay", overlay};
}

bool lacksVendorHeader(std::string_view diagnostics) {
  constexpr std::string_view kBefore = "fatal error: '";
  const size_t at = diagnostics.find(kBefore);
  return at != std::string_view::npos && hasVendorName(diagnostics.substr(at + kBefore.size()));
}

Command offloadOptions(const Session& session, const Input& input) {
  const Target& target = session.target();
  Command options;
  if (session.isAmd()) {
    options = {"-x", "hip", "-D__LOCKSTEP_AMD__", "-mprintf-kind=buffered",
               "--rocm-path=/nonexistent"};
    // For a recent HIP, clang makes <new>, <algorithm> and <complex> usable in kernels.
    options.push_back("--hip-version=6.3.0");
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
  // clang knows no families of targets; llc is told later.
  const bool isFamily = !session.isAmd() && target.name.ends_with('f');
  const std::string_view chip = target.name.substr(0, target.name.size() - (isFamily ? 1 : 0));
  append(options, {"-nogpuinc", "-nogpulib", "--cuda-path=/nonexistent", "-Qunused-arguments",
                   "-Wno-cuda-compat", "-fplugin=" + pluginPath("clang").string(),
                   "-fuse-cuid=none", fmt::format("--offload-arch={}", chip), "-D__LOCKSTEP__",
                   fmt::format("-D__LOCKSTEP_WAVE_SIZE__={}", session.waveSize())});
  if (input.language == Language::Hip) options.push_back(kHipSourceMacro);
  if (input.language == Language::Cuda || !session.isAmd()) {
    const unsigned architecture = session.isAmd() ? 800 : target.major * 100 + target.minor * 10;
    append(options, {"-D__NVCC__", fmt::format("-D__CUDA_ARCH_LIST__={}", architecture)});
    if (target.name.ends_with('a')) options.push_back("-D__LOCKSTEP_ARCH_SPECIFIC__");
    if (isFamily) options.push_back("-D__LOCKSTEP_FAMILY_SPECIFIC__");
  }
  if (session.options().fastMath) options.push_back("-D__LOCKSTEP_FAST_MATH__");
  append(options, session.options().relocatable ? Command{"-fgpu-rdc", "--offload-new-driver"}
                                                : Command{"--no-offload-new-driver"});
  return options;
}

Command deviceOptions(const Session& session, const Input& input) {
  // Line tables are always made, to place the optimizer's errors; it drops them unless asked.
  Command options{"--cuda-device-only", fmt::format("-O{}", session.deviceOptimization()),
                  "-ffp-contract=fast-honor-pragmas",
                  session.isAmd() ? "-gline-tables-only" : "-gline-directives-only"};
  // nvcc draws no conclusions from the types of pointers, from a pointer's use or arithmetic, from
  // an unset argument or from a loop that does nothing, and kernels count on that.
  append(options, {"-fno-strict-aliasing", "-fno-delete-null-pointer-checks", "-fwrapv-pointer",
                   "-fno-finite-loops", "-fno-strict-float-cast-overflow", "-Xclang",
                   "-no-enable-noundef-analysis"});
  if (session.options().forDebugger) append(options, {"-Xclang", "-debug-info-kind=standalone"});
  if (session.options().forCheck) options.push_back("-fno-discard-value-names");
  std::vector<std::string> marks = session.functionMarks();
  if (session.isAmd() && input.language == Language::Hip) marks.emplace_back(kHipccMark);
  for (const std::string& mark : marks)
    append(options, {"-Xclang", "-default-function-attr", "-Xclang", mark});
  return options;
}

Command hostOptions(const Session& session) {
  Command options{fmt::format("-O{}", session.options().optimization.value_or(0)), "-fPIC",
                  "-ffp-contract=off"};
  // Programs that were tested with gcc overflow integers and pointers unharmed, where clang would
  // exploit it.
  append(options, {"-fwrapv", "-fwrapv-pointer"});
  if (session.options().debugInfo) options.push_back("-g");
  return options;
}

std::string withoutSummary(std::string_view diagnostics) {
  const size_t last = diagnostics.rfind('\n');
  const bool isSummary =
      last != std::string_view::npos && contains(diagnostics.substr(last), " generated");
  return std::string(isSummary ? diagnostics.substr(0, last) : diagnostics);
}

}  // namespace

Command clangCommand(const Session& session, const Input& input, Side side) {
  const bool isC = input.language == Language::C;
  Command command{requireTool(kClang), "-fno-crash-diagnostics", "-isystem",
                  shareFolder() / "include"};
  append(command, demoteVendorHeaders(session));
  // nvcc and gcc at most warn of these, so programs written for them have them.
  if (!isC) {
    append(command,
           {"-std=gnu++17", "-Wno-error=c++11-narrowing", "-Wno-error=register",
            "-Wno-error=reserved-user-defined-literal", "-Wno-vla-cxx-extension",
            "-Wno-error=non-pod-varargs", "-Wno-error=missing-template-arg-list-after-template-kw",
            "-fno-strict-return"});
  } else {
    append(command,
           {"-Wno-error=implicit-function-declaration", "-Wno-error=implicit-int",
            "-Wno-error=int-conversion", "-Wno-error=incompatible-pointer-types",
            "-Wno-error=incompatible-function-pointer-types", "-Wno-error=return-mismatch"});
  }
  // As under hipcc, where rocPRIM counts on __int128 being no integral type.
  if (input.language == Language::Hip && session.isAmd())
    append(command, {"-std=c++17", "-fgnu-keywords"});
  // clang would warn of libstdc++'s own use of what it deprecates, as in std::stable_sort.
  command.push_back("-Wno-deprecated-declarations");
  append(command, input.isSingleSource() ? offloadOptions(session, input)
                                         : Command{"-x", isC ? "c" : "c++"});
  // HIP's handles must have the same types as in the kernels' sources.
  if (!input.isSingleSource() && !session.isAmd())
    command.push_back("-D__LOCKSTEP_HIP_OVER_CUDA__");
  if (input.isSingleSource() && side == Side::Host) command.push_back("--cuda-host-only");
  append(command, side == Side::Device ? deviceOptions(session, input) : hostOptions(session));
  for (const std::string& option : session.options().clangOptions) {
    if (isProjectOption(option) || isForcedInclude(option)) continue;
    // One -std= serves a mix of C and C++ sources; it goes to those of its language.
    if (!option.starts_with("-std=") || contains(option, "++") != isC) command.push_back(option);
  }
  if (side != Side::Host) return command;
  append(command, session.options().hostOptions);
  if (!input.isSingleSource()) return command;
  // nvcc's host compiler never sees device code, in which #ifdef __CUDA_ARCH__ gives rise to these.
  for (const char* warning : {"unused", "unused-parameter", "return-type", "uninitialized"})
    command.push_back(fmt::format("-Wno-error={}", warning));
  return command;
}

Command projectOptions(const Session& session) { return userOptions(session, isProjectOption); }

Command forcedIncludes(const Session& session) { return userOptions(session, isForcedInclude); }

Command hostIrCommand(const Session& session) {
  Command command{requireTool(kClang), "-Qunused-arguments", "-x", "ir"};
  append(command, hostOptions(session));
  append(command, session.options().hostOptions);
  return command;
}

StageResult runClang(Session& session, Command command, std::string_view piped) {
  const std::filesystem::path output = session.scratchFile(".out");
  const std::filesystem::path rule = session.scratchFile(".d");
  append(command, hideVendorHeaders(session));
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
  if (std::ranges::count(command, kHipSourceMacro) == 0 &&
      (contains(diagnostics, "identifier 'hip") || contains(diagnostics, "/include/hip/")))
    diagnostics += "\nnote: this source was not taken for HIP; if it is, pass -x hip";
  if (session.isAmd() && (contains(diagnostics, "/thrust/") || contains(diagnostics, "/cub/") ||
                          contains(diagnostics, "/cuda/std/")))
    diagnostics += "\nnote: Thrust, CUB and libcu++ work on NVIDIA targets only";
  if (contains(diagnostics, "requires relocatable device code"))
    diagnostics +=
        "\nnote: launches from kernels need -rdc=true, or in CMake CUDA_SEPARABLE_COMPILATION";
  if (lacksVendorHeader(diagnostics)) {
    diagnostics +=
        "\nnote: this header is part of a vendor's SDK, and lockstep has no counterpart; to use an "
        "installed copy on a real GPU, name its folder with -I";
  }
  throw Error::fromDiagnostics(diagnostics);
}

std::set<std::string> valuesOf(const Command& command,
                               std::initializer_list<std::string_view> options) {
  std::set<std::string> values;
  for (size_t i = 0; i < command.size(); ++i) {
    for (const std::string_view option : options) {
      if (!command[i].starts_with(option)) continue;
      const bool joined = command[i] != option || i + 1 == command.size();
      values.insert(joined ? command[i].substr(option.size()) : command[i + 1]);
    }
  }
  return values;
}

std::set<std::string> searchedFolders(const Command& command) {
  std::set<std::string> folders = valuesOf(command, {"-I", "-isystem", "-iquote", "-L"});
  for (const char* variable : kSearchVariables) {
    const std::string value = environmentVariable(variable);
    for (const std::string_view folder : split(value, ':')) {
      if (!folder.empty()) folders.emplace(folder);
    }
  }
  folders.insert({"/usr/local/include", "/usr/local/lib"});
  return folders;
}

std::vector<std::string> keyOf(Command command) {
  const auto isRelative = [](const std::string& path) { return !path.starts_with('/'); };
  if (std::ranges::any_of(searchedFolders(command), isRelative)) command.push_back(workingFolder());
  for (const char* variable : kSearchVariables) command.push_back(environmentVariable(variable));
  append(command, {identityOf(command.front()), identityOf(pluginPath("clang"))});
  return command;
}

std::string workingFolder() {
  std::error_code ignored;
  return std::filesystem::current_path(ignored);
}

}  // namespace lockstep::compiler
