// One row per option. The parser and --help both read this table.
#include "interfaces/cli/options.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::cli {
namespace {

using Value = const std::string&;

/// The position of `value` among the `choices`, which are written as "a|b|c".
size_t choose(Value value, std::string_view choices) {
  const std::vector<std::string_view> names = split(choices, '|');
  const auto found = std::ranges::find(names, value);
  if (found == names.end()) fail("expected one of {}", replaceAll(choices, "|", ", "));
  return found - names.begin();
}

uint32_t number(std::string_view text) {
  const std::optional<uint32_t> value = parseInteger<uint32_t>(text);
  if (!value) fail("'{}' is not a whole number from 0 to {}", text, UINT32_MAX);
  return *value;
}

Dim3 extent(Value value) {
  const std::vector<std::string_view> parts = split(value, ',');
  if (parts.size() > 3 || contains(value, "x")) fail("expected X, X,Y or X,Y,Z");
  const auto part = [&](size_t axis) { return axis < parts.size() ? number(parts[axis]) : 1; };
  const Dim3 result{part(0), part(1), part(2)};
  if (result.x == 0 || result.y == 0 || result.z == 0) fail("each extent must be at least 1");
  return result;
}

unsigned threadsIn(const Dim3& block) {
  if (std::max({block.x, block.y, block.z}) > 1024 || block.volume() > 1024) {
    fail("a block has at most 1024 threads");
  }
  return block.volume();
}

KernelArguments& kernel(Arguments& arguments) {
  return arguments.kernel ? *arguments.kernel : arguments.kernel.emplace();
}

KernelArguments& launch(Arguments& arguments) {
  kernel(arguments).describesLaunch = true;
  return kernel(arguments);
}

uint32_t positive(Value value) {
  if (number(value) == 0) fail("expected a number from 1");
  return number(value);
}

void addSave(Arguments& arguments, Value value) {
  const size_t equals = value.find('=');
  if (equals == std::string::npos || equals + 1 == value.size())
    fail("expected N=FILE, as in 1=out.npy");
  launch(arguments).saves.emplace_back(number(value.substr(0, equals)), value.substr(equals + 1));
}

void addConstant(Arguments& arguments, Value value) {
  const size_t equals = value.find('=');
  if (equals == std::string::npos) fail("expected ID=VALUE, as in 0=128");
  arguments.compile.shader.constants[number(value.substr(0, equals))] = value.substr(equals + 1);
}

void setArchitecture(Arguments& arguments, Value value) {
  arguments.compile.target = value == "native" ? "" : replaceAll(value, "compute_", "sm_");
}

/// nvcc's "arch=compute_80,code=sm_80". Of several, the first counts: PTX runs on later GPUs too.
void setGeneratedCode(Arguments& arguments, Value value) {
  constexpr std::string_view kKey = "arch=";
  if (!value.starts_with(kKey)) fail("expected arch=compute_NN,code=sm_NN");
  if (!arguments.compile.target.empty()) return;
  setArchitecture(arguments, std::string(split(value, ',').front().substr(kKey.size())));
}

void setPtxVersion(Arguments& arguments, Value value) {
  if (value.size() != 3 || value[1] != '.') fail("expected a version such as 8.5");
  arguments.compile.ptxVersion = number(value.substr(0, 1)) * 10 + number(value.substr(2));
}

void addHostOptions(Arguments& arguments, Value value) {
  for (const std::string_view group : split(value, ',')) {
    for (const std::string_view option : split(group, ' ')) {
      if (!option.empty()) arguments.compile.hostOptions.emplace_back(option);
    }
  }
}

void addClangOption(Arguments& arguments, std::string option) {
  arguments.compile.clangOptions.push_back(std::move(option));
}

void addWarningOption(Arguments& arguments, Value value) {
  (value.starts_with("l,") ? arguments.compile.linkOptions : arguments.compile.clangOptions)
      .push_back("-W" + value);
}

void setContraction(Arguments& arguments, Value value) {
  if (choose(value, "false|true") == 0) addClangOption(arguments, "-ffp-contract=off");
}

/// NaN if it is no number.
double real(std::string_view text) {
  const char* end = std::to_address(text.end());
  double number = 0;
  const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
  return error == std::errc() && stop == end ? number : NAN;
}

void setTimeout(Arguments& arguments, Value value) {
  const double seconds = real(value);
  if (!(seconds > 0)) fail("expected a number of seconds above 0");
  arguments.timeoutSeconds = seconds;
}

void setThreshold(Arguments& arguments, Value value) {
  const double percent =
      real(std::string_view(value).substr(0, value.size() - (value.ends_with('%') ? 1 : 0)));
  if (!(percent >= 0)) fail("expected a percentage from 0");
  arguments.failAbove = percent;
}

void addScript(Arguments& arguments, Value value) {
  const std::string script = readFile(value);
  for (const std::string_view line : split(withoutByteOrderMark(script), '\n'))
    arguments.debugCommands.emplace_back(line);
}

void setDebugInfo(Arguments& arguments, Value) { arguments.compile.debugInfo = true; }
void setFastMath(Arguments& arguments, Value) { arguments.compile.fastMath = true; }
void setDeviceDebug(Arguments& arguments, Value value) {
  setDebugInfo(arguments, value);
  addClangOption(arguments, "-D__CUDACC_DEBUG__");
}

template <std::optional<bool> CompileOptions::* kChoice>
void setChoice(Arguments& arguments, Value value) {
  arguments.compile.*kChoice = choose(value, "false|true") == 1;
}

void alwaysOn(Arguments&, Value) {}

constexpr std::string_view kStages = "exe|obj|ll|asm|module";
constexpr std::array kEmits{Emit::Executable, Emit::Object, Emit::LlvmIr, Emit::Assembly,
                            Emit::Module};
constexpr std::string_view kDevices = "auto|gpu|virtual";
constexpr std::string_view kEngines = "auto|interpreter|jit|jit-only";

// clang-format off
constexpr auto kOptions = std::to_array<Option>({
    {kOutputOptions, "-o", "FILE", "the file to write; - is standard output",
     [](Arguments& a, Value v) { a.output = v; }},
    {kOutputOptions, "--emit", kStages, "what to write; by default, what -o's extension says, else exe",
     [](Arguments& a, Value v) { a.emit = kEmits.at(choose(v, kStages)); }},
    {kOutputOptions, "--kernel", "NAME", "the entry point, of a shader that has several",
     [](Arguments& a, Value v) { a.compile.shader.entryPoint = v; }},
    {kOutputOptions, "-c", "", "", [](Arguments& a, Value) { a.emit = Emit::Object; }},
    {kOutputOptions, "-dc", "", "",
     [](Arguments& a, Value) { a.emit = Emit::Object, a.compile.relocatable = true; }},
    {kOutputOptions, "-ptx", "", "", [](Arguments& a, Value) { a.emit = Emit::Assembly; }},

    {kCheckOptions, "--leaks", "", "also report device memory that is never freed",
     [](Arguments& a, Value) { a.leaks = true; }},
    {kCheckOptions, "--schedules", "N", "run N more times, with other orders of blocks, waves and lanes",
     [](Arguments& a, Value v) { a.schedules = number(v); }},
    {kCheckOptions, "--seed", "N", "run in the order that a finding names, or start --schedules there",
     [](Arguments& a, Value v) { a.seed = positive(v); }},
    {kCheckOptions, "--suppressions", "FILE", "hide the findings that FILE describes",
     [](Arguments& a, Value v) { a.suppressions.push_back(v); }},
    {kCheckOptions, "--sarif", "FILE", "write the report as SARIF, for a pull request's lines",
     [](Arguments& a, Value v) { a.sarif = v; }},

    {kDebugOptions, "-ex", "COMMAND", "give this command first",
     [](Arguments& a, Value v) { a.debugCommands.push_back(v); }},
    {kDebugOptions, "--command", "FILE", "the same for each line of FILE", addScript},
    {kDebugOptions, "--batch", "", "then quit; the exit status is 2 if a command failed",
     [](Arguments& a, Value) { a.isBatch = true; }},
    {kDebugOptions, "--no-variables", "", "step through the very instructions that run runs",
     [](Arguments& a, Value) { a.keepsCode = true; }},
    {kDebugOptions, "--dap", "", "serve an editor on standard input and output",
     [](Arguments& a, Value) { a.isAdapter = true; }},

    {kInspectOptions, "--kernel", "NAME", "only this kernel, by its plain or mangled name",
     [](Arguments& a, Value v) { a.inspect.kernel = v; }},
    {kInspectOptions, "--block", "X[,Y[,Z]]", "the block to work out occupancy for (default: the best one)",
     [](Arguments& a, Value v) { a.inspect.blockThreads = threadsIn(extent(v)); }},
    {kInspectOptions, "--shared", "BYTES", "dynamic shared memory for each block",
     [](Arguments& a, Value v) { a.inspect.dynamicSharedBytes = number(v); }},
    {kInspectOptions, "--code", "", "list the annotated code", [](Arguments& a, Value) { a.code = true; }},
    {kInspectOptions, "--dependencies", "", "the same, with RDNA3's RAW, WAR and WAW dependencies",
     [](Arguments& a, Value) { a.code = a.dependencies = true; }},

    {kProfileOptions, "--lines", "", "show every kernel and source line, not one screen",
     [](Arguments& a, Value) { a.lines = true; }},
    {kProfileOptions, "--baseline", "FILE", "show what has changed since this --json report",
     [](Arguments& a, Value v) { a.baseline = v; }},
    {kProfileOptions, "--fail-above", "PERCENT", "exit with 1 if an estimated time has grown by more", setThreshold},

    {kReportOptions, "--json", "FILE", "write the report as JSON; - is standard output",
     [](Arguments& a, Value v) { a.json = v; }},
    {kReportOptions, "--html", "FILE", "write the report as a web page",
     [](Arguments& a, Value v) { a.html = v; }},

    {kKernelOptions, "--kernel", "NAME", "the kernel to launch, by its plain or mangled name",
     [](Arguments& a, Value v) { kernel(a).names.push_back(kernel(a).name = v); }},
    {kKernelOptions, "--grid", "X[,Y[,Z]]", "the number of blocks (default 1)",
     [](Arguments& a, Value v) { launch(a).grid = extent(v); }},
    {kKernelOptions, "--block", "X[,Y[,Z]]", "the number of threads in a block (default 1)",
     [](Arguments& a, Value v) { launch(a).block = extent(v), launch(a).hasBlock = true; }},
    {kKernelOptions, "--shared", "BYTES", "dynamic shared memory for each block",
     [](Arguments& a, Value v) { launch(a).sharedBytes = number(v); }},
    {kKernelOptions, "--arg", "VALUE", "the next argument: f32=2.5, a zeroed u32[64], or FILE.npy",
     [](Arguments& a, Value v) { launch(a).values.push_back(v); }},
    {kKernelOptions, "--push", "VALUE", "a shader's push constants, as in u32=64,f32=0.5",
     [](Arguments& a, Value v) { (launch(a).push += launch(a).push.empty() ? "" : ",") += v; }},
    {kKernelOptions, "--save", "N=FILE", "write buffer argument N (from 0) as .npy or .csv", addSave},

    {kDeviceOptions, "--device", kDevices, "auto uses a real GPU if one can run the code",
     [](Arguments& a, Value v) { a.device = split(kDevices, '|')[choose(v, kDevices)]; }},
    {kDeviceOptions, "--devices", "N", "present N virtual GPUs",
     [](Arguments& a, Value v) { a.gpus = device::parseGpuCount(v); }},
    {kDeviceOptions, "--no-peers", "", "those cannot reach each other's memory",
     [](Arguments& a, Value) { a.withoutPeers = true; }},
    {kDeviceOptions, "--engine", kEngines, "how the virtual GPU runs kernels",
     [](Arguments& a, Value v) { a.engine = split(kEngines, '|')[choose(v, kEngines)]; }},
    {kDeviceOptions, "--timeout", "SECONDS", "then stop, say where the threads stood, and exit with 124", setTimeout},

    {kCompileOptions, "--target", "sm_NN|gfxNNN", "default: the input's own, else device 0's, else sm_80",
     [](Arguments& a, Value v) { a.compile.target = v; }},
    {kCompileOptions, "--wave64", "", "use waves of 64 lanes on RDNA",
     [](Arguments& a, Value) { a.compile.wave64 = true; }},
    {kCompileOptions, "-O", "0|1|2|3", "default: 3 for device code and 0 for host code",
     [](Arguments& a, Value v) { a.compile.optimization = choose(v, "0|1|2|3"); }},
    {kCompileOptions, "-g", "", "keep source lines", setDebugInfo},
    {kCompileOptions, "-I", "DIR", "look for headers in DIR",
     [](Arguments& a, Value v) { addClangOption(a, "-I" + v); }},
    {kCompileOptions, "-D", "NAME[=VALUE]", "define a macro",
     [](Arguments& a, Value v) { addClangOption(a, "-D" + v); }},
    {kCompileOptions, "-std", "c++NN", "the language standard (default gnu++17)",
     [](Arguments& a, Value v) { addClangOption(a, "-std=" + v); }},
    {kCompileOptions, "-x", "cu|hip|none", "the language of the inputs that follow",
     [](Arguments& a, Value v) { a.language = choose(v, "none|cu|hip") == 0 ? "" : "." + v; }},
    {kCompileOptions, "-L", "DIR", "look for libraries in DIR",
     [](Arguments& a, Value v) { a.compile.linkOptions.push_back("-L" + v); }},
    {kCompileOptions, "-l", "NAME", "link with a library",
     [](Arguments& a, Value v) { a.compile.linkOptions.push_back("-l" + v); }},
    {kCompileOptions, "-rdc", "true|false", "let device code use that of other sources",
     [](Arguments& a, Value v) { a.compile.relocatable = choose(v, "false|true") == 1; }},
    {kCompileOptions, "--use_fast_math", "", "approximate float maths that flushes subnormals", setFastMath},
    {kCompileOptions, "--ftz", "true|false", "flush subnormal floats", setChoice<&CompileOptions::flushSubnormals>},
    {kCompileOptions, "--prec-div", "true|false", "round float division correctly", setChoice<&CompileOptions::preciseDivision>},
    {kCompileOptions, "--prec-sqrt", "true|false", "round float roots correctly", setChoice<&CompileOptions::preciseSquareRoot>},
    {kCompileOptions, "--maxrregcount", "N", "the most registers for a kernel without launch bounds",
     [](Arguments& a, Value v) { a.compile.maxRegisters = number(v); }},
    {kCompileOptions, "--fmad", "true|false", "fuse multiplications and additions (default true)", setContraction},
    {kCompileOptions, "--spec", "ID=VALUE", "set a shader's specialisation constant", addConstant},
    {kCompileOptions, "--ptx-version", "X.Y", "default: what the target and the code need", setPtxVersion},
    {kCompileOptions, "-Xcompiler", "OPTION[,...]", "pass options to the host compiler", addHostOptions},
    {kCompileOptions, "--keep", "DIR", "keep every stage's file in DIR",
     [](Arguments& a, Value v) { a.compile.keepFolder = v; }},
    {kCompileOptions, "-v", "", "name each tool and stage, with its time",
     [](Arguments& a, Value) { a.verbose = true; }},

    {kCompileOptions, "-U", "NAME", "", [](Arguments& a, Value v) { addClangOption(a, "-U" + v); }},
    {kCompileOptions, "-isystem", "DIR", "", [](Arguments& a, Value v) { addClangOption(a, "-isystem" + v); }},
    {kCompileOptions, "-include", "FILE", "", [](Arguments& a, Value v) { addClangOption(a, "-include" + v); }},
    {kCompileOptions, "-W", "WARNING", "", addWarningOption},
    {kCompileOptions, "-w", "", "", [](Arguments& a, Value) { addClangOption(a, "-w"); }},
    {kCompileOptions, "-f", "FEATURE", "", [](Arguments& a, Value v) { addHostOptions(a, "-f" + v); }},
    {kCompileOptions, "-Xlinker", "OPTION", "",
     [](Arguments& a, Value v) { a.compile.linkOptions.push_back("-Wl," + v); }},
    {kOutputOptions, "-shared", "", "", [](Arguments& a, Value) { a.compile.linkOptions.emplace_back("-shared"); }},
    {kCompileOptions, "-m64", "", "", alwaysOn},
    {kCompileOptions, "-pthread", "", "", alwaysOn},
    {kCompileOptions, "-arch", "sm_NN", "", setArchitecture},
    {kCompileOptions, "--gpu-architecture", "sm_NN", "", setArchitecture},
    {kCompileOptions, "--offload-arch", "gfx1100", "", setArchitecture},
    {kCompileOptions, "-gencode", "arch=compute_NN,code=sm_NN", "", setGeneratedCode},
    {kCompileOptions, "-lineinfo", "", "", setDebugInfo},
    {kCompileOptions, "-G", "", "", setDeviceDebug},
    {kCompileOptions, "--extended-lambda", "", "", alwaysOn},
    {kCompileOptions, "--expt-extended-lambda", "", "", alwaysOn},
    {kCompileOptions, "--expt-relaxed-constexpr", "", "", alwaysOn},
});
// clang-format on

}  // namespace

std::span<const Option> allOptions() { return kOptions; }

}  // namespace lockstep::cli
