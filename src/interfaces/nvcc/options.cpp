// One row per option of nvcc's. Those that `lockstep build` has too are left to its table.
#include "interfaces/nvcc/options.h"

#include <algorithm>
#include <array>

#include "interfaces/cli/options.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::nvcc {
namespace {

using Value = const std::string&;

void asBuild(Invocation& invocation, std::string_view name, Value value = {}) {
  std::ranges::find(cli::allOptions(), name, &cli::Option::name)->apply(invocation.build, value);
}

bool startsWithAny(Value text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](std::string_view prefix) { return text.starts_with(prefix); });
}

template <Phase kPhase>
void stopAt(Invocation& invocation, Value) {
  invocation.phase = kPhase;
}

void ignore(Invocation&, Value) {}

void addArchitecture(Invocation& invocation, Value value) {
  if (value == "native" || value == "all" || value == "all-major") return;
  invocation.architectures.push_back(
      replaceAll(replaceAll(value, "compute_", "sm_"), "lto_", "sm_"));
}

/// "arch=compute_80,code=sm_80". The code is always PTX, which a driver compiles for its GPU.
void addGeneratedCode(Invocation& invocation, Value value) {
  constexpr std::string_view kKey = "arch=";
  const size_t at = value.find(kKey);
  if (at == std::string::npos) fail("expected arch=compute_NN,code=sm_NN");
  const std::string rest = value.substr(at + kKey.size());
  addArchitecture(invocation, rest.substr(0, rest.find_first_of(",\"")));
}

/// nvcc preprocesses both sides with the host compiler, so what steers that reaches device code.
void addHostOptions(Invocation& invocation, Value value) {
  CompileOptions& options = invocation.build.compile;
  const std::vector<std::string> words = wordsOf(replaceAll(value, "\"", ""));
  for (size_t index = 0; index < words.size(); ++index) {
    std::string word = words[index];
    const bool isSplit = word == "-I" || word == "-D" || word == "-isystem" || word == "-include";
    if (isSplit && index + 1 < words.size()) word += words[++index];
    const bool isForBoth = startsWithAny(word, {"-I", "-D", "-U", "-isystem", "-include", "-std="});
    (isForBoth ? options.clangOptions : options.hostOptions).push_back(word);
  }
}

void addLinkerOptions(Invocation& invocation, Value value) {
  for (const std::string& word : wordsOf(value)) asBuild(invocation, "-Xlinker", word);
}

void setLanguage(Invocation& invocation, Value value) {
  if (value != "c" && value != "c++" && value != "cu" && value != "hip")
    fail("expected c, c++, cu or hip");
  invocation.build.language = value == "c++" ? ".cpp" : "." + value;
}

/// Device code is always optimised, as with nvcc.
void setHostOptimization(Invocation& invocation, Value value) {
  invocation.build.compile.hostOptions.push_back("-O" + value);
}

/// Our headers need C++17, which takes nearly all older code too.
void setStandard(Invocation& invocation, Value value) {
  const bool isOlder = value == "c++03" || value == "c++11" || value == "c++14";
  asBuild(invocation, "-std", isOlder ? "c++17" : value);
}

void setDefaultStream(Invocation& invocation, Value value) {
  if (value == "per-thread") return asBuild(invocation, "-D", "CUDA_API_PER_THREAD_DEFAULT_STREAM");
  if (value != "legacy" && value != "null") fail("expected legacy, null or per-thread");
}

/// ptxas makes nothing here, so only its report and what decides whether a launch fits are kept.
void addAssemblerOption(Invocation& invocation, Value value) {
  for (const std::string& word : wordsOf(value)) {
    if (contains(word, "-maxrregcount=")) {
      asBuild(invocation, "--maxrregcount", word.substr(word.find('=') + 1));
    } else if (word == "-v" || word == "--verbose") {
      invocation.showsResources = true;
    } else if (!word.starts_with("-O") && !word.starts_with("--opt-level") && word != "-w") {
      invocation.ignored.push_back("-Xptxas " + word);
    }
  }
}

void buildForCheck(Invocation& invocation, Value) {
  invocation.build.compile.forCheck = true;
  asBuild(invocation, "-g");
}

void buildForDebugger(Invocation& invocation, Value) {
  invocation.build.compile.forDebugger = true;
  asBuild(invocation, "-g");
}

void setErrors(Invocation& invocation, Value value) {
  if (value == "all-warnings") asBuild(invocation, "-W", "error");
}

void keepFiles(Invocation& invocation, Value value) {
  std::filesystem::path& folder = invocation.build.compile.keepFolder;
  if (!value.empty() || folder.empty()) folder = value.empty() ? "." : value;
}

void compileRelocatable(Invocation& invocation, Value) {
  invocation.phase = Phase::Compile;
  invocation.build.compile.relocatable = true;
}

using enum Takes;

// clang-format off
constexpr auto kOptions = std::to_array<Option>({
    {"-c --compile -dw --device-w", Nothing, stopAt<Phase::Compile>},
    {"-dc --device-c", Nothing, compileRelocatable},
    {"-dlink --device-link", Nothing, stopAt<Phase::DeviceLink>},
    {"-link --link", Nothing, stopAt<Phase::Link>},
    {"-lib --lib", Nothing, stopAt<Phase::Library>},
    {"-run --run", Nothing, stopAt<Phase::Run>},
    {"-ptx --ptx", Nothing, stopAt<Phase::Ptx>},
    {"-cubin --cubin", Nothing, stopAt<Phase::Cubin>},
    {"-fatbin --fatbin", Nothing, stopAt<Phase::Fatbin>},
    {"-cuda --cuda", Nothing, stopAt<Phase::HostSource>},
    {"-E --preprocess", Nothing, stopAt<Phase::Expand>},
    {"-run-args --run-args", List, [](Invocation& i, Value v) { i.build.rest.push_back(v); }},
    {"-h --help", Nothing, [](Invocation& i, Value) { i.build.help = true; }},
    {"-V --version", Nothing, [](Invocation& i, Value) { i.showsVersion = true; }},
    {"--print-toolkit", Nothing, [](Invocation& i, Value) { i.showsToolkit = true; }},
    {"-arch-ls --list-gpu-arch", Nothing, [](Invocation& i, Value) { i.lists = "compute"; }},
    {"-code-ls --list-gpu-code", Nothing, [](Invocation& i, Value) { i.lists = "sm"; }},
    {"-res-usage --resource-usage", Nothing, [](Invocation& i, Value) { i.showsResources = true; }},
    {"--check", Nothing, buildForCheck},
    {"-v --verbose", Nothing, [](Invocation& i, Value) { i.build.verbose = true; }},

    {"-M --generate-dependencies", Nothing, stopAt<Phase::Rules>},
    {"-MM --generate-nonsystem-dependencies", Nothing,
     [](Invocation& i, Value) { i.phase = Phase::Rules, i.rule.skipsSystemHeaders = true; }},
    {"-MD --generate-dependencies-with-compile", Nothing, [](Invocation& i, Value) { i.rule.besideOutput = true; }},
    {"-MMD --generate-nonsystem-dependencies-with-compile", Nothing,
     [](Invocation& i, Value) { i.rule.besideOutput = i.rule.skipsSystemHeaders = true; }},
    {"-MF --dependency-output", Word, [](Invocation& i, Value v) { i.rule.file = v; }},
    {"-MT --dependency-target-name", Word, [](Invocation& i, Value v) { i.rule.target = v; }},
    {"-MP --generate-dependency-targets", Nothing, [](Invocation& i, Value) { i.rule.hasPhonyHeaders = true; }},

    {"-o --output-file", Word, [](Invocation& i, Value v) { i.build.output = v; }},
    {"-odir --output-directory", Word, [](Invocation& i, Value v) { i.outputFolder = v; }},
    {"-keep --keep -save-temps --save-temps", Nothing, keepFiles},
    {"-keep-dir --keep-dir", Word, keepFiles},
    {"-x --x", Word, setLanguage},

    {"-arch --gpu-architecture --offload-arch --amdgpu-target", Word, addArchitecture},
    {"-gencode --generate-code", Word, addGeneratedCode},
    {"--wave64", Nothing, [](Invocation& i, Value) { asBuild(i, "--wave64"); }},
    {"-rdc --relocatable-device-code", Word, [](Invocation& i, Value v) { asBuild(i, "-rdc", v); }},
    {"-fgpu-rdc", Nothing, [](Invocation& i, Value) { asBuild(i, "-rdc", "true"); }},
    {"-use_fast_math --use_fast_math -use-fast-math --use-fast-math", Nothing,
     [](Invocation& i, Value) { asBuild(i, "--use_fast_math"); }},
    {"-fmad --fmad", Word, [](Invocation& i, Value v) { asBuild(i, "--fmad", v); }},
    {"-ftz --ftz", Word, [](Invocation& i, Value v) { asBuild(i, "--ftz", v); }},
    {"-prec-div --prec-div", Word, [](Invocation& i, Value v) { asBuild(i, "--prec-div", v); }},
    {"-prec-sqrt --prec-sqrt", Word, [](Invocation& i, Value v) { asBuild(i, "--prec-sqrt", v); }},
    {"-maxrregcount --maxrregcount", Word, [](Invocation& i, Value v) { asBuild(i, "--maxrregcount", v); }},
    {"-Xptxas --ptxas-options", List, addAssemblerOption},
    {"--debugger", Nothing, buildForDebugger},
    {"-G --device-debug", Nothing, [](Invocation& i, Value) { asBuild(i, "-G"); }},
    {"-default-stream --default-stream", Word, setDefaultStream},
    {"-restrict --restrict", Nothing, [](Invocation& i, Value) { i.ignored.emplace_back("--restrict"); }},
    {"-g --debug -lineinfo --generate-line-info", Nothing,
     [](Invocation& i, Value) { asBuild(i, "-g"); }},
    {"-O --optimize", Word, setHostOptimization},
    {"-std --std", Word, setStandard},

    {"-I --include-path", List, [](Invocation& i, Value v) { asBuild(i, "-I", v); }},
    {"-D --define-macro", List, [](Invocation& i, Value v) { asBuild(i, "-D", v); }},
    {"-U --undefine-macro", List, [](Invocation& i, Value v) { asBuild(i, "-U", v); }},
    {"-isystem --system-include", List, [](Invocation& i, Value v) { asBuild(i, "-isystem", v); }},
    {"-include --pre-include", List, [](Invocation& i, Value v) { asBuild(i, "-include", v); }},
    {"-w --disable-warnings", Nothing, [](Invocation& i, Value) { asBuild(i, "-w"); }},
    {"-Werror --Werror", List, setErrors},
    {"-Xcompiler --compiler-options", List, addHostOptions},

    {"-L --library-path", List, [](Invocation& i, Value v) { asBuild(i, "-L", v); }},
    {"-l --library", List, [](Invocation& i, Value v) { asBuild(i, "-l", v); }},
    {"-Xlinker --linker-options", List, addLinkerOptions},
    {"-shared --shared", Nothing, [](Invocation& i, Value) { asBuild(i, "-shared"); }},

    // These choose among NVIDIA's tools, tune their output, or switch on what is always on here.
    {"-code --gpu-code -ccbin --compiler-bindir -cudart --cudart -cudadevrt --cudadevrt "
     "-Xnvlink --nvlink-options -Xfatbin --fatbin-options -Xcudafe -Xcicc "
     "-threads --threads -split-compile --split-compile "
     "-diag-suppress --diag-suppress -diag-warn --diag-warn -diag-error --diag-error -dopt --dopt "
     "-compress-mode --compress-mode -ldir --libdevice-directory -static-global-template-stub "
     "--static-global-template-stub -device-entity-has-hidden-visibility --device-entity-has-hidden-visibility "
     "--machine", Word, ignore},
    {"-t", Word, ignore},
    {"-m64 --m64 -extended-lambda --extended-lambda -expt-extended-lambda --expt-extended-lambda "
     "-expt-relaxed-constexpr --expt-relaxed-constexpr -forward-unknown-to-host-compiler "
     "--forward-unknown-to-host-compiler -forward-unknown-to-host-linker --forward-unknown-to-host-linker "
     "-forward-unknown-opts --forward-unknown-opts -allow-unsupported-compiler --allow-unsupported-compiler "
     "-Wno-deprecated-gpu-targets --Wno-deprecated-gpu-targets -dlto --dlink-time-opt "
     "-src-in-ptx --source-in-ptx  -no-compress --no-compress -err-no --display-error-number "
     "-extra-device-vectorization --extra-device-vectorization -Wext-lambda-captures-this "
     "--Wext-lambda-captures-this -Wdefault-stream-launch --Wdefault-stream-launch --Wreorder "
     "-Wno-deprecated-declarations --Wno-deprecated-declarations -lto --lto -gen-opt-lto --gen-opt-lto "
     "--hip-link -munsafe-fp-atomics", Nothing, ignore},
});
// clang-format on

}  // namespace

std::span<const Option> allOptions() { return kOptions; }

void forwardToHost(Invocation& invocation, const std::string& option) {
  if (!startsWithAny(option, {"-f", "-W", "-m", "-g", "-p", "-static", "-rdynamic", "-no-pie"}))
    fail("there is no option '{}'; see --help", option);
  CompileOptions& options = invocation.build.compile;
  (option.starts_with("-Wl,") ? options.linkOptions : options.hostOptions).push_back(option);
}

}  // namespace lockstep::nvcc
