#include "compiler/rust/cargo/invocation.h"

#include <algorithm>

#include "support/files.h"
#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr std::string_view kWithValues =
    "--crate-name --crate-type --emit --out-dir --extern --error-format --json --cap-lints "
    "--codegen -C -l";

/// Cargo puts a long command into a file, a word on each line.
Command expanded(std::span<const std::string> words) {
  Command all;
  for (const std::string& word : words) {
    if (!word.starts_with('@')) {
      all.push_back(word);
      continue;
    }
    const std::string text = readFile(word.substr(1));
    for (const std::string_view line : split(text, '\n'))
      if (!line.empty()) all.emplace_back(line);
  }
  return all;
}

}  // namespace

RustcInvocation::RustcInvocation(std::span<const std::string> given) {
  const Command words = expanded(given);
  for (size_t at = 0; at < words.size(); ++at) {
    const std::string& word = words[at];
    const size_t end = word.starts_with("--") ? word.find('=') : 2;
    std::string name = word.substr(0, end);
    if (!isAmong(name, kWithValues) || (name == word && at + 1 == words.size())) {
      options_.push_back({word, std::nullopt});
      continue;
    }
    const std::string value = name == word ? words[++at] : word.substr(end + (end > 2 ? 1 : 0));
    if (name != "-C" && name != "--codegen") {
      options_.push_back({std::move(name), value});
    } else if (const size_t equals = value.find('='); equals == std::string::npos) {
      options_.push_back({"-C" + value, std::nullopt});
    } else {
      options_.push_back({"-C" + value.substr(0, equals), value.substr(equals + 1)});
    }
  }
}

bool RustcInvocation::has(std::string_view name) const {
  return std::ranges::count(options_, name, &Option::name) != 0;
}

std::vector<std::string> RustcInvocation::valuesOf(std::string_view name) const {
  std::vector<std::string> values;
  for (const Option& option : options_)
    if (option.name == name) values.push_back(option.value.value_or(""));
  return values;
}

std::string RustcInvocation::valueOf(std::string_view name) const {
  const std::vector<std::string> values = valuesOf(name);
  return values.empty() ? "" : values.back();
}

void RustcInvocation::remove(std::string_view names) {
  std::erase_if(options_, [&](const Option& option) { return isAmong(option.name, names); });
}

void RustcInvocation::add(std::string name, std::string value) {
  options_.push_back({std::move(name), std::move(value)});
}

std::string RustcInvocation::stem() const {
  return valueOf("--crate-name") + valueOf("-Cextra-filename");
}

Command RustcInvocation::words() const {
  Command words;
  for (const auto& [name, value] : options_)
    words.push_back(value ? name + (name == "-l" || name == "-L" ? "" : "=") + *value : name);
  return words;
}

}  // namespace lockstep::compiler
