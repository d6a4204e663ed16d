#include "interfaces/cli/arguments.h"

#include <algorithm>

#include "interfaces/cli/options.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

struct Match {
  const Option* option;
  /// Set if the value is part of the same word.
  std::optional<std::string> value;
};

bool hasOneLetter(const Option& option) { return option.name.size() == 2; }

/// nvcc takes its long options with one dash or two, and so do we.
std::string_view withoutDashes(std::string_view name) {
  return name.substr(name.starts_with("--") ? 2 : 1);
}

std::optional<Match> match(const std::string& word, unsigned groups) {
  const size_t equals = word.find('=');
  const std::string_view name = std::string_view(word).substr(0, equals);
  for (const Option& option : allOptions()) {
    if ((option.group & groups) == 0) continue;
    if (word == option.name) return Match{&option, std::nullopt};
    if (hasOneLetter(option) || withoutDashes(name) != withoutDashes(option.name)) continue;
    if (equals == std::string::npos) return Match{&option, std::nullopt};
    return Match{&option, word.substr(equals + 1)};
  }
  for (const Option& option : allOptions()) {
    if ((option.group & groups) == 0) continue;
    if (hasOneLetter(option) && !option.value.empty() && word.starts_with(option.name)) {
      return Match{&option, word.substr(option.name.size())};
    }
  }
  return std::nullopt;
}

[[noreturn]] void rejectOption(const std::string& word, std::string_view command, unsigned groups) {
  std::vector<std::string> names;
  for (const Option& option : allOptions()) {
    if ((option.group & groups) != 0 && !hasOneLetter(option)) names.emplace_back(option.name);
  }
  const std::string name = word.substr(0, word.find('='));
  const std::string_view guess = nearest(name, names);
  if (!guess.empty() && editDistance(name, guess) <= name.size() / 3) {
    fail("'lockstep {}' has no option '{}'; did you mean '{}'?", command, name, guess);
  }
  fail("'lockstep {0}' has no option '{1}'; see 'lockstep {0} --help'", command, name);
}

void apply(const Option& option, const std::optional<std::string>& value, Arguments& arguments) {
  if (option.value.empty() && value) fail("{} takes no value", option.name);
  if (!option.value.empty() && value.value_or("").empty()) {
    fail("{0} needs a value: {0} {1}", option.name, option.value);
  }
  try {
    option.apply(arguments, value.value_or(""));
  } catch (const Error& error) {
    fail("{} {}: {}", option.name, value.value_or(""), error.what());
  }
}

std::string_view titleOf(OptionGroup group) {
  switch (group) {
    case kOutputOptions:
      return "Output";
    case kCompileOptions:
      return "Compiling";
    case kDeviceOptions:
      return "Device";
    case kProfileOptions:
      return "Profiling";
    case kInspectOptions:
      return "Inspecting";
    case kKernelOptions:
      return "One kernel";
    case kReportOptions:
      return "Reports";
    case kDebugOptions:
      return "Debugging";
    case kCheckOptions:
      return "Checks";
  }
  return {};
}

void settleShader(Arguments& arguments, unsigned groups) {
  if (std::ranges::none_of(arguments.inputs, isShader)) {
    if (arguments.kernel && !arguments.kernel->push.empty())
      fail("--push is for a .comp or .spv shader");
    if (!arguments.compile.shader.constants.empty()) fail("--spec is for a .comp or .spv shader");
    return;
  }
  if ((groups & kKernelOptions) != 0) {
    if (!arguments.kernel) arguments.kernel.emplace();
    arguments.kernel->describesLaunch = true;
  }
  // The module that is made has only this one.
  std::string& name = arguments.kernel ? arguments.kernel->name : arguments.inspect.kernel;
  if (!name.empty()) arguments.compile.shader.entryPoint = std::exchange(name, "");
}

}  // namespace

bool isShader(const Source& input) {
  std::string extension = std::filesystem::path(input.name).extension().string();
  std::ranges::transform(extension, extension.begin(), ::tolower);
  return input.language.empty() && isAmong(extension, ".comp .glsl .spv");
}

Arguments parseArguments(std::string_view command, unsigned groups,
                         std::span<const std::string> words) {
  Arguments arguments;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      arguments.rest.assign(word + 1, words.end());
      break;
    }
    if (*word == "--help" || *word == "-h") {
      arguments.help = true;
      break;
    }
    if (!word->starts_with('-')) {
      arguments.inputs.push_back({.name = *word, .language = arguments.language});
      continue;
    }
    std::optional<Match> found = match(*word, groups);
    if (!found) rejectOption(*word, command, groups);
    if (!found->value && !found->option->value.empty() && word + 1 != words.end()) {
      found->value = *++word;
    }
    apply(*found->option, found->value, arguments);
  }
  if (!arguments.help) settleShader(arguments, groups);
  return arguments;
}

std::string describeOptions(unsigned groups) {
  constexpr size_t kWidth = 27;
  std::string text;
  unsigned lastGroup = 0;
  for (const Option& option : allOptions()) {
    if ((option.group & groups) == 0 || option.help.empty()) continue;
    if (option.group != lastGroup) text += fmt::format("\n{}:\n", titleOf(option.group));
    lastGroup = option.group;
    std::string usage = fmt::format("  {} {}", option.name, option.value);
    if (usage.size() >= kWidth) text += std::exchange(usage, "") + '\n';
    text += fmt::format("{:{}}{}\n", usage, kWidth, option.help);
  }
  return text;
}

}  // namespace lockstep::cli
