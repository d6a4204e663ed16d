#include "interfaces/nvcc/invocation.h"

#include <algorithm>
#include <cctype>
#include <optional>

#include "interfaces/nvcc/options.h"
#include "support/error.h"
#include "support/files.h"
#include "support/text.h"

namespace lockstep::nvcc {
namespace {

constexpr unsigned kMostOptionsFiles = 100;

struct Match {
  const Option* option;
  /// Set if the value is part of the same word.
  std::optional<std::string> value;
};

std::optional<Match> match(const std::string& word) {
  const size_t equals = word.find('=');
  const std::string name = word.substr(0, equals);
  for (const Option& option : allOptions()) {
    if (std::ranges::count(split(option.names, ' '), name) == 0) continue;
    if (equals == std::string::npos) return Match{&option, std::nullopt};
    return Match{&option, word.substr(equals + 1)};
  }
  for (const Option& option : allOptions()) {
    const std::string_view first = split(option.names, ' ').front();
    if (option.takes != Takes::Nothing && first.size() == 2 && word.starts_with(first))
      return Match{&option, word.substr(2)};
  }
  return std::nullopt;
}

void apply(const Option& option, const std::string& value, Invocation& invocation) {
  if (option.takes != Takes::List) return option.apply(invocation, value);
  // A comma parts the items, unless it is escaped or quoted.
  std::string item;
  bool quoted = false;
  for (size_t at = 0; at <= value.size(); ++at) {
    if (at == value.size() || (value[at] == ',' && !quoted)) {
      if (!item.empty()) option.apply(invocation, std::exchange(item, {}));
      continue;
    }
    if (value.compare(at, 2, "\\,") == 0) ++at;
    if (value[at] == '"') quoted = !quoted;
    item += value[at];
  }
}

/// With each --options-file replaced by the words in it.
std::vector<std::string> expandFiles(std::span<const std::string> given) {
  std::vector<std::string> words(given.begin(), given.end());
  unsigned files = 0;
  for (auto word = words.begin(); word != words.end();) {
    const size_t equals = word->find('=');
    const std::string name = word->substr(0, equals);
    if (name != "-optf" && name != "--options-file") {
      ++word;
      continue;
    }
    if (++files > kMostOptionsFiles) fail("the options files name each other without end");
    const bool joined = equals != std::string::npos;
    if (!joined && word + 1 == words.end()) fail("{} needs a value", name);
    const std::vector<std::string> inner =
        wordsOf(readFile(joined ? word->substr(equals + 1) : word[1]));
    word = words.insert(words.erase(word, word + (joined ? 1 : 2)), inner.begin(), inner.end());
  }
  return words;
}

std::pair<unsigned, unsigned> versionOf(const Target& target) {
  return {target.major, target.minor};
}

/// Null if there is none.
const Target* targetFor(const std::string& name) {
  if (const Target* known = findTarget(name)) return known;
  const unsigned number =
      name.starts_with("sm_") ? parseInteger<unsigned>(name.substr(3)).value_or(0) : 0;
  const Target& oldest = allTargets().front();
  return number != 0 && std::pair(number / 10, number % 10) < versionOf(oldest) ? &oldest : nullptr;
}

}  // namespace

bool isBuilt(const std::string& file) {
  return isAmong(std::filesystem::path(file).extension().string(), ".o .a .so") ||
         contains(file, ".so.");
}

Invocation parseInvocation(std::span<const std::string> given) {
  Invocation invocation;
  const std::vector<std::string> words = expandFiles(given);
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (!word->starts_with('-')) {
      if (!word->empty()) invocation.build.inputs.push_back({*word});
      continue;
    }
    const std::string spelling = *word;
    std::optional<Match> found = match(spelling);
    if (!found) {
      forwardToHost(invocation, spelling);
      continue;
    }
    const bool needsValue = found->option->takes != Takes::Nothing;
    if (!needsValue && found->value) fail("'{}' takes no value", spelling);
    if (needsValue && !found->value) {
      if (++word == words.end()) fail("{} needs a value", spelling);
      found->value = *word;
    }
    try {
      apply(*found->option, found->value.value_or(""), invocation);
    } catch (const Error& error) {
      fail("{}: {}", spelling, error.what());
    }
  }
  // Unlike other compilers', nvcc's -x holds for all sources.
  for (Source& input : invocation.build.inputs) {
    if (!isBuilt(input.name)) input.language = invocation.build.language;
  }
  return invocation;
}

std::vector<std::string> wordsOf(std::string_view text) {
  std::vector<std::string> words;
  std::optional<std::string> word;
  char quote = 0;
  text = withoutByteOrderMark(text);
  for (size_t at = 0; at < text.size(); ++at) {
    const char character = text[at];
    if (quote == 0 && std::isspace(static_cast<unsigned char>(character)) != 0) {
      if (word) words.push_back(*std::exchange(word, std::nullopt));
      continue;
    }
    if (!word) word.emplace();
    if (character == '\\' && quote != '\'' && at + 1 < text.size()) {
      *word += text[++at];
    } else if (quote == 0 ? character == '"' || character == '\'' : character == quote) {
      quote = quote == 0 ? character : '\0';
    } else {
      *word += character;
    }
  }
  if (word) words.push_back(*word);
  return words;
}

std::string chooseTarget(std::span<const std::string> architectures, const Target& device) {
  const Target* best = nullptr;
  const auto fits = [&](const Target& target) { return versionOf(target) <= versionOf(device); };
  for (const std::string& name : architectures) {
    if (targetFor(name) == nullptr) continue;
    const Target& target = *targetFor(name);
    if (target.features.isMachineCode) return name;
    const bool isBetter =
        best == nullptr || (fits(*best) ? fits(target) && versionOf(target) > versionOf(*best)
                                        : versionOf(target) < versionOf(*best));
    if (isBetter) best = &target;
  }
  if (best == nullptr && !architectures.empty()) requireTarget(architectures.front());
  return best == nullptr ? "" : std::string(best->name);
}

}  // namespace lockstep::nvcc
