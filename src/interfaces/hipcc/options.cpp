// Says each option in nvcc's words, so that one driver builds for both.
#include "interfaces/hipcc/options.h"

#include <algorithm>
#include <map>

#include "support/error.h"
#include "support/text.h"
#include "target/amd_chips.h"

namespace lockstep::hipcc {
namespace {

using Words = std::vector<std::string>;

/// Those with no words choose among ROCm's tools, or ask for what is always so here.
const std::map<std::string_view, std::string_view> kRenamed{
    {"-O", "-O1"},
    {"-Werror", "-Werror all-warnings"},
    {"-mwavefrontsize64", "--wave64"},
    {"-mno-wavefrontsize64", ""},
    {"-fno-gpu-rdc", "-rdc=false"},
    {"-ffast-math", "--use_fast_math -ffast-math"},
    {"-ffp-contract=off", "-fmad=false -ffp-contract=off"},
    {"-fgpu-flush-denormals-to-zero", "-ftz=true"},
    {"-fno-gpu-flush-denormals-to-zero", "-ftz=false"},
    {"-fhip-fp32-correctly-rounded-divide-sqrt", "-prec-div=true -prec-sqrt=true"},
    {"-fno-hip-fp32-correctly-rounded-divide-sqrt", "-prec-div=false -prec-sqrt=false"},
    {"-fgpu-default-stream=per-thread", "--default-stream=per-thread"},
    {"-fgpu-default-stream=legacy", ""},
    {"-Rpass-analysis=kernel-resource-usage", "-res-usage"},
    {"--cuda-host-only", ""},
    {"--offload-host-only", ""},
    {"--offload-compress", ""},
    {"-v", ""}};

constexpr std::string_view kWithNextWord =
    "-o -MF -MT -MQ -I -D -U -L -l -isystem -include -Xlinker -x -mllvm -Xclang -Xarch_host "
    "-Xarch_device --offload-arch";

/// nvcc would part a value at its commas.
std::string escaped(std::string_view word) { return replaceAll(word, ",", "\\,"); }

class Translation {
 public:
  explicit Translation(std::span<const std::string> words) {
    for (auto word = words.begin(); word != words.end(); ++word) {
      const std::string& name = *word;
      if (!isAmong(name, kWithNextWord)) {
        add(name);
      } else if (++word != words.end()) {
        add(name, *word);
      } else {
        fail("{} needs a value", name);
      }
    }
  }

  nvcc::Invocation invocation(std::string_view usualTarget) const {
    nvcc::Invocation result = nvcc::parseInvocation(words_);
    result.build.inputs = inputs_;
    result.architectures = {chooseTarget(usualTarget.empty() ? firstTargetOf(Vendor::Amd)
                                                             : requireTarget(usualTarget))};
    result.ignored = ignored_;
    if (wantsAssembly_ && !isForDevice_) fail("-S needs --cuda-device-only here");
    if (isForDevice_ && result.phase != nvcc::Phase::Expand)
      result.phase = wantsAssembly_ ? nvcc::Phase::Assembly : nvcc::Phase::CodeObject;
    return result;
  }

 private:
  void add(const std::string& name, const std::string& value) {
    if (name == "-x") {
      if (!isAmong(value, "hip cu c c++ none")) fail("-x {}: expected hip, c++, c or none", value);
      language_ = value == "none" ? "" : value == "c++" ? ".cpp" : value == "c" ? ".c" : ".hip";
    } else if (isAmong(name, "--offload-arch --amdgpu-target --cuda-gpu-arch --gpu-architecture")) {
      for (const std::string_view each : split(value, ',')) targets_.emplace_back(each);
    } else if (name == "-Xarch_host") {
      words_.insert(words_.end(), {"-Xcompiler", escaped(value)});
    } else if (isAmong(name, "-mllvm -Xclang -Xarch_device")) {
      ignored_.push_back(name + " " + value);
    } else if (name == "-Xlinker") {
      words_.push_back("-Wl," + value);
    } else if (isAmong(name, "-o -MF -MT -MQ")) {
      words_.insert(words_.end(), {name == "-MQ" ? "-MT" : name, value});
    } else if (!isAmong(name,
                        "--rocm-path --hip-path --rocm-device-lib-path --rtlib -unwindlib "
                        "--unwindlib")) {
      words_.insert(words_.end(), {name, escaped(value)});
    }
  }

  void add(const std::string& word) {
    const size_t equals = word.find('=');
    if (!word.starts_with('-')) {
      addInput(word);
    } else if (const auto renamed = kRenamed.find(word); renamed != kRenamed.end()) {
      std::ranges::move(nvcc::wordsOf(renamed->second), std::back_inserter(words_));
    } else if (isAmong(word, "--genco --cuda-device-only --offload-device-only")) {
      isForDevice_ = true;
    } else if (word == "-S") {
      wantsAssembly_ = true;
    } else if (isAmong(word.substr(0, 2), "-D -U -I -L -x")) {
      add(word.substr(0, 2), word.substr(2));
    } else if (word.starts_with("-Werror=")) {
      add("-Xarch_host", word);
    } else if (isAmong(word.substr(0, equals), "-mcumode -mno-cumode -mcode-object-version")) {
      ignored_.push_back(word);
    } else if (equals != std::string::npos &&
               (word.starts_with("--") || word.starts_with("-unwindlib"))) {
      add(word.substr(0, equals), word.substr(equals + 1));
    } else {
      words_.push_back(word);
    }
  }

  /// hipcc takes C++ for HIP.
  void addInput(const std::string& name) {
    const std::string extension = std::filesystem::path(name).extension();
    Source& input = inputs_.emplace_back(name);
    if (!nvcc::isBuilt(name)) input.language = language_;
    if (input.language.empty() && isAmong(extension, ".cpp .cc .cxx .cu")) input.language = ".hip";
  }

  /// An object holds the code of one target: the first that the virtual GPU runs, else the first.
  std::string chooseTarget(const Target& usual) const {
    std::vector<const Target*> known;
    for (const std::string& name : targets_) {
      const Target& target = name == "native" ? usual : requireTarget(name);
      if (target.vendor() != Vendor::Amd) fail("{} is NVIDIA's; use lockstep-nvcc -x hip", name);
      known.push_back(&target);
    }
    if (known.empty()) known.push_back(&usual);
    const auto runs = std::ranges::find_if(
        known, [](const Target* each) { return chipOf(*each).runsOnVirtualGpu; });
    return std::string((runs != known.end() ? *runs : known.front())->name);
  }

  Words words_, targets_, ignored_;
  std::vector<Source> inputs_;
  std::string language_;
  bool isForDevice_ = false;
  bool wantsAssembly_ = false;
};

}  // namespace

nvcc::Invocation parseInvocation(std::span<const std::string> words, std::string_view usualTarget) {
  return Translation(words).invocation(usualTarget);
}

}  // namespace lockstep::hipcc
