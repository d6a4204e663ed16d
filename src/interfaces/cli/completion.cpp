#include "interfaces/cli/completion.h"

#include <fmt/core.h>

#include <algorithm>

#include "interfaces/cli/options.h"
#include "support/text.h"
#include "target/target.h"

namespace lockstep::cli {
namespace {

using Words = std::vector<std::string_view>;

const Option* findOptionWithValue(std::string_view name, unsigned groups) {
  for (const Option& option : allOptions()) {
    if ((option.group & groups) != 0 && option.name == name && !option.value.empty())
      return &option;
  }
  return nullptr;
}

Words valuesOf(const Option& option) {
  if (!option.value.starts_with("sm_")) {
    return contains(option.value, "|") ? split(option.value, '|') : Words();
  }
  Words targets;
  for (const Target& target : allTargets()) targets.push_back(target.name);
  return targets;
}

Words namesOfOptions(unsigned groups) {
  Words names{"--help"};
  for (const Option& option : allOptions()) {
    if ((option.group & groups) != 0 && !option.help.empty()) names.push_back(option.name);
  }
  return names;
}

std::string listMatches(const Words& candidates, std::string_view typed,
                        std::string_view before = {}) {
  std::string lines;
  for (const std::string_view candidate : candidates) {
    if (candidate.starts_with(typed)) lines += fmt::format("{}{}\n", before, candidate);
  }
  return lines;
}

}  // namespace

std::string complete(std::span<const std::string> words,
                     const std::map<std::string_view, unsigned>& optionGroupsByCommand) {
  if (words.empty()) return {};
  const std::string_view typed = words.back();
  if (words.size() == 1 || (words.size() == 2 && words.front() == "help")) {
    Words names = typed.starts_with('-') ? Words{"--help", "--version"} : Words();
    for (const auto& [name, groups] : optionGroupsByCommand) names.push_back(name);
    return listMatches(names, typed);
  }
  const auto command = optionGroupsByCommand.find(words.front());
  const std::span earlier = words.first(words.size() - 1);
  if (command == optionGroupsByCommand.end() || std::ranges::count(earlier, "--") != 0) return {};
  const unsigned groups = command->second;

  if (const Option* option = findOptionWithValue(earlier.back(), groups)) {
    return listMatches(valuesOf(*option), typed);
  }
  if (const size_t equals = typed.find('='); equals != std::string_view::npos) {
    const Option* option = findOptionWithValue(typed.substr(0, equals), groups);
    if (option == nullptr) return {};
    return listMatches(valuesOf(*option), typed.substr(equals + 1), typed.substr(0, equals + 1));
  }
  return typed.starts_with('-') ? listMatches(namesOfOptions(groups), typed) : "";
}

}  // namespace lockstep::cli
