#include "compiler/backend/ptx_edits.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "compiler/backend/llc_faults.h"
#include "support/text.h"
#include "target/ptx_requirements.h"

namespace lockstep::compiler {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// Of ".visible .global .u64 name[2] = {...};".
std::string_view declaredName(std::string_view line) {
  const std::string_view head = trim(line.substr(0, line.find_first_of("[=;")));
  return head.substr(head.rfind(' ') + 1);
}

unsigned versionNeededBy(std::string_view code) {
  unsigned version = 0;
  constexpr std::string_view kSeparators = " \t\n,;{}[]";
  for (size_t start = 0; (start = code.find_first_not_of(kSeparators, start)) != kNone;) {
    const std::string_view word =
        code.substr(start, code.find_first_of(kSeparators, start) - start);
    const std::vector<std::string_view> parts = split(word, '.');
    version = std::max(version, ptxRequirementOf(parts[0], std::span(parts).subspan(1)).version);
    start += word.size();
  }
  return version;
}

}  // namespace

std::string resolveStandIns(std::string ptx) {
  if (!contains(ptx, kAheadSuffix)) return ptx;
  constexpr std::string_view kVisible = ".visible";
  const std::vector<std::string_view> lines = split(ptx, '\n');
  std::map<std::string_view, std::string_view> definitions;
  for (const std::string_view line : lines) {
    if (line.starts_with(kVisible)) definitions[declaredName(line)] = line;
  }
  std::string edited;
  for (const std::string_view line : lines) {
    std::string_view name = line.starts_with(".extern") ? declaredName(line) : "";
    if (name.ends_with(kAheadSuffix)) {
      // ptxas wants the very type of the definition.
      name.remove_suffix(kAheadSuffix.size());
      const std::string_view rest = definitions.at(name).substr(kVisible.size());
      edited += fmt::format(".extern{};\n", rest.substr(0, rest.find(" =")));
    } else {
      edited += replaceAll(line, kAheadSuffix, "") + '\n';
    }
  }
  return edited;
}

std::string raiseVersionForInlinePtx(std::string ptx) {
  unsigned needed = 0;
  for (size_t start = 0; (start = ptx.find("// begin inline asm", start)) != kNone; ++start) {
    const size_t end = ptx.find("// end inline asm", start);
    needed = std::max(needed, versionNeededBy(std::string_view(ptx).substr(start, end - start)));
  }
  constexpr std::string_view kDirective = "\n.version ";
  const size_t at = ptx.find(kDirective);
  const std::string text = fmt::format("{}.{}", needed / 10, needed % 10);
  if (at != kNone && ptx.compare(at + kDirective.size(), text.size(), text) < 0)
    ptx.replace(at + kDirective.size(), text.size(), text);
  return ptx;
}

}  // namespace lockstep::compiler
