#include "tools/check/records/suppressions.h"

#include <fnmatch.h>

#include <algorithm>
#include <iomanip>
#include <sstream>

#include "support/error.h"
#include "support/files.h"
#include "support/installation.h"
#include "support/kernel_names.h"
#include "support/text.h"

namespace lockstep::check {
namespace {

bool matches(const std::string& pattern, const std::string& text) {
  return ::fnmatch(pattern.c_str(), text.c_str(), FNM_EXTMATCH) == 0;
}

/// A pattern may leave out the folders above.
bool matchesPath(const std::string& pattern, const std::string& path) {
  if (pattern.starts_with("./")) return matchesPath(pattern.substr(2), path);
  const std::string normal = std::filesystem::path(path).lexically_normal();
  return matches(pattern, normal) || (!pattern.empty() && matches("*/" + pattern, normal));
}

bool holds(const std::string& name, const std::string& pattern, const Finding& finding,
           std::span<const FindingPlace> places) {
  if (name == "message") return matches(pattern, finding.message);
  if (name == "kernel")
    return matches(pattern, finding.kernel) || matches(pattern + "[<(]*", finding.kernel) ||
           namesKernel(pattern, finding.kernel);
  if (name == "in")
    return std::ranges::all_of(
        places, [&](const FindingPlace& place) { return matchesPath(pattern, place.file); });
  return std::ranges::any_of(places, [&](const FindingPlace& place) {
    return matchesPath(pattern, place.file) ||
           matchesPath(pattern, fmt::format("{}:{}", place.file, place.line)) ||
           matchesPath(pattern, fmt::format("{}:{}:{}", place.file, place.line, place.column));
  });
}

}  // namespace

Suppressions::Suppressions(std::span<const std::string> files) {
  read(shareFolder() / "check.supp");
  const std::string inherited = environmentVariable("LOCKSTEP_SUPPRESSIONS");
  for (const std::string_view file : split(inherited, ':')) {
    if (!file.empty()) read(file);
  }
  for (const std::string& file : files) read(file);
}

void Suppressions::read(const std::filesystem::path& file) {
  const std::string text = readFile(file);
  SourceLocation where{file};
  if (contains(text, std::string_view("\0", 1)))
    failAt(where, "this is not UTF-8 text; it may have been saved as UTF-16");
  for (const std::string_view line : split(withoutByteOrderMark(text), '\n')) {
    ++where.line;
    std::istringstream words{std::string(line)};
    Rule rule;
    if (!(words >> rule.kind) || rule.kind.starts_with('#')) continue;
    if (rule.kind != "*" && std::ranges::count(kFindingKinds, rule.kind) == 0)
      failAt(where, "'{}' is no kind of finding; a rule starts with one, such as race, or with *",
             rule.kind);
    for (std::string name, pattern; (words >> std::ws).good() && words.peek() != '#';) {
      if (!std::getline(words, name, '=') || !isAmong(name, "kernel at in message"))
        failAt(where, "expected kernel=, at=, in= or message=, and found '{}'", trim(name));
      const bool isQuoted = words.peek() == '"';
      if (std::isspace(words.peek()) != 0 || !(words >> std::quoted(pattern)))
        failAt(where, "{}= needs {}", name, isQuoted ? "a closing quotation mark" : "a pattern");
      rule.conditions.emplace_back(name, pattern);
    }
    rules_.push_back(std::move(rule));
  }
}

bool Suppressions::hide(const Finding& finding, std::span<const FindingPlace> places) const {
  return std::ranges::any_of(rules_, [&](const Rule& rule) {
    return (rule.kind == "*" || rule.kind == nameOf(finding.kind)) &&
           std::ranges::all_of(rule.conditions, [&](const auto& condition) {
             return holds(condition.first, condition.second, finding, places);
           });
  });
}

}  // namespace lockstep::check
