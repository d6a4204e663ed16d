#include "tools/report/source_text.h"

#include "support/files.h"
#include "support/text.h"

namespace lockstep::report {
namespace {

/// Debugging information may name anything, so only a plain text file of a sane size is read.
std::string readSource(const std::string& file) {
  constexpr uintmax_t kLargest = 16 << 20;
  std::error_code ignored;
  const uintmax_t size = std::filesystem::file_size(file, ignored);
  if (size == 0 || size > kLargest) return {};
  try {
    std::string text = readFile(file);
    return text.find('\0') == std::string::npos ? text : std::string();
  } catch (const Error&) {
    return {};
  }
}

}  // namespace

const std::vector<std::string>& SourceText::lines(const std::string& file) {
  const auto [entry, isNew] = files_.try_emplace(file);
  if (!isNew) return entry->second;
  const std::string text = readSource(file);
  for (std::string_view line : split(withoutByteOrderMark(text), '\n')) {
    if (line.ends_with('\r')) line.remove_suffix(1);
    entry->second.emplace_back(line);
  }
  if (!entry->second.empty() && entry->second.back().empty()) entry->second.pop_back();
  return entry->second;
}

std::string_view SourceText::line(const SourceLocation& place) {
  const std::vector<std::string>& all = lines(place.file);
  return place.line == 0 || place.line > all.size() ? std::string_view() : all[place.line - 1];
}

}  // namespace lockstep::report
