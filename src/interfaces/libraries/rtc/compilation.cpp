#include "interfaces/libraries/rtc/compilation.h"

#include <algorithm>

#include <regex>
#include <set>
#include "interfaces/hipcc/options.h"
#include "interfaces/nvcc/invocation.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"
#include "virtual_gpu/settings/settings.h"

namespace lockstep::libraries::rtc {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kProbe = "__lockstep_name_";

/// These switch on what is always on here, or tune NVIDIA's compiler. nvcc has the others too.
constexpr std::string_view kWithoutEffect =
    "device-int128 builtin-move-forward builtin-initializer-list no-source-include minimal "
    "brief-diagnostics no-display-error-number version-ident pch no-cache warn-on-spills ewp "
    "extensible-whole-program";

/// Within one folder, whatever their names say.
void writeHeaders(const Request& request, const fs::path& folder) {
  for (const auto& [name, text] : request.headers) {
    const fs::path relative = fs::path(name).lexically_normal();
    if (relative.empty() || relative.is_absolute() || *relative.begin() == "..")
      fail("the name of the header '{}' must be a path below the current folder", name);
    fs::create_directories((folder / relative).parent_path());
    writeFile(folder / relative, text);
  }
}

/// Each expression's address becomes a variable's value, which PTX gives as its symbol.
std::string textOf(const Request& request, const Choices& choices,
                   const std::set<std::string>& renamed) {
  std::string text;
  for (const std::string& name : renamed)
    text += fmt::format("#undef {0}\n#define {0} {0}_own\n", name);
  text +=
      fmt::format("{}\n{}#line 1\n{}\n",
                  choices.isHip ? "#define __HIPCC_RTC__ 1\n#include <hip/hip_runtime.h>"
                                : "#define __CUDACC_RTC__ 1",
                  choices.defaultsToDevice ? "#pragma clang force_cuda_host_device begin\n" : "",
                  withoutByteOrderMark(request.source));
  if (choices.defaultsToDevice) text += "#pragma clang force_cuda_host_device end\n";
  for (size_t index = 0; index < request.expressions.size(); ++index) {
    text += fmt::format(
        "#line 1 \"name expression\"\n__device__ const void* {}{} = (const void*)({});\n", kProbe,
        index, request.expressions[index]);
  }
  return text;
}

/// NVIDIA's compiler has no headers of the host, so sources define such names as uint64_t. Adds
/// those that clash with one, and says whether any is new.
bool addClashes(std::string_view diagnostics, std::set<std::string>& names) {
  static const std::regex clash(
      R"(^(?:/usr/|/opt/)[^\n]*:(\d+): note: previous [^\n]*\n *\d+ \| ([^\n]*))",
      std::regex::multiline);
  static const std::regex word(R"(^\w+)");
  const size_t before = names.size();
  const std::string text(diagnostics);
  for (std::sregex_iterator each(text.begin(), text.end(), clash), end; each != end; ++each) {
    const std::string line = (*each)[2];
    const std::string rest = line.substr(std::min(std::stoul((*each)[1]) - 1, line.size()));
    if (std::smatch name; std::regex_search(rest, name, word)) names.insert(name.str());
  }
  return names.size() != before;
}

std::string compileRenaming(const Request& request, const Choices& choices, Emit emit) {
  for (std::set<std::string> renamed;;) {
    try {
      return compile({{request.name, textOf(request, choices, renamed),
                       choices.isHip ? ".hip" : ".cu"}},
                     emit, choices.options)
          .bytes;
    } catch (const Error& error) {
      if (!addClashes(error.what(), renamed)) throw;
    }
  }
}

/// Takes the variable's line out of `ptx`. It ends as in "= generic(symbol);" or "= symbol;".
std::string takeSymbol(std::string& ptx, size_t index, const std::string& expression) {
  const std::string key = fmt::format(" {}{} = ", kProbe, index);
  const size_t at = ptx.find(key);
  if (at == std::string::npos)
    fail("'{}' is not the address of a kernel or of a device variable", expression);
  const size_t start = ptx.rfind('\n', at), end = ptx.find(';', at);
  std::string symbol = ptx.substr(at + key.size(), end - at - key.size());
  ptx.erase(start, end + 1 - start);
  if (symbol.ends_with(')'))
    symbol = symbol.substr(symbol.find('(') + 1, symbol.size() - symbol.find('(') - 2);
  return symbol;
}

/// The variable's line has it as its last name, as in "@probe = global ptr @symbol, align 8".
std::string findSymbol(std::string_view llvmIr, size_t index, const std::string& expression) {
  const std::regex line(fmt::format(R"(@{}{} = [^@\n]*@"?([\w.$]+))", kProbe, index));
  std::cmatch found;
  if (!std::regex_search(llvmIr.data(), llvmIr.data() + llvmIr.size(), found, line))
    fail("'{}' is not the address of a kernel or of a device variable", expression);
  return found[1];
}

}  // namespace

Choices parseHipOptions(std::span<const std::string> words, std::string_view usualTarget) {
  if (usualTarget.starts_with("sm_")) {
    std::vector<std::string> all(words.begin(), words.end());
    if (std::ranges::none_of(all, [](const std::string& word) { return contains(word, "arch"); }))
      all.push_back(fmt::format("-arch={}", usualTarget));
    Choices choices = parseOptions(all);
    choices.isHip = true;
    return choices;
  }
  const nvcc::Invocation invocation = hipcc::parseInvocation(words, usualTarget);
  if (!invocation.build.inputs.empty())
    fail("there is no option '{}'", invocation.build.inputs.front().name);
  Choices choices{.options = invocation.build.compile, .isHip = true};
  choices.options.target = invocation.architectures.front();
  return choices;
}

Choices parseOptions(std::span<const std::string> words) {
  Choices choices;
  std::vector<std::string> rest;
  for (const std::string& word : words) {
    const std::string_view given = trim(word);
    const std::string_view name = given.substr(0, given.find('='))
                                      .substr(std::min(given.find_first_not_of('-'), given.size()));
    if (name == "default-device" || name == "device-as-default-execution-space") {
      choices.defaultsToDevice = true;
    } else if (name == "dlto" || name == "dlink-time-opt" || name == "optix-ir") {
      fail("{} is not supported: lockstep makes PTX", word);
    } else if (!isAmong(name, kWithoutEffect)) {
      choices.isForHardware |=
          given.starts_with("sm_") || (contains(name, "arch") && contains(given, "sm_"));
      // An option and its value may come as one word.
      const size_t space = given.find(' ');
      const bool isTwo = space < given.find('=');
      rest.emplace_back(isTwo ? given.substr(0, space) : given);
      if (isTwo) rest.emplace_back(trim(given.substr(space)));
    }
  }
  const nvcc::Invocation invocation = nvcc::parseInvocation(rest);
  if (!invocation.build.inputs.empty())
    fail("there is no option '{}'", invocation.build.inputs.front().name);
  choices.options = invocation.build.compile;
  choices.options.target = nvcc::chooseTarget(invocation.architectures, defaultTarget());
  if (choices.options.target.empty()) choices.options.target = "sm_75";
  return choices;
}

Result compileProgram(const Request& request, Choices choices) {
  if (!choices.options.relocatable && device::Settings::fromEnvironment().isDebugged())
    choices.options.forDebugger = choices.options.debugInfo = true;
  std::optional<TemporaryFolder> folder;
  std::vector<std::string>& clangOptions = choices.options.clangOptions;
  if (!request.headers.empty()) {
    writeHeaders(request, folder.emplace().path());
    clangOptions.insert(clangOptions.begin(), "-I" + folder->path().string());
  }
  const bool isPtx = !requireTarget(choices.options.target).features.isMachineCode;
  const Emit emit = choices.options.relocatable && isPtx ? Emit::Assembly : Emit::Module;
  Result result{.code = compileRenaming(request, choices, emit)};
  const std::string llvmIr =
      isPtx || request.expressions.empty() ? "" : compileRenaming(request, choices, Emit::LlvmIr);
  for (const std::string& expression : request.expressions) {
    const size_t index = result.symbols.size();
    result.symbols.push_back(isPtx ? takeSymbol(result.code, index, expression)
                                   : findSymbol(llvmIr, index, expression));
  }
  return result;
}

}  // namespace lockstep::libraries::rtc
