#include "report/source_text.h"

#include <fmt/core.h>

#include <algorithm>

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

std::string printable(std::string text) {
  std::ranges::replace_if(
      text, [](unsigned char letter) { return letter < ' ' || letter == 0x7f; }, ' ');
  for (size_t at = 0; at + 1 < text.size(); ++at) {
    const bool isC1Control = text[at] == '\xc2' && (text[at + 1] & 0xe0) == 0x80;
    if (isC1Control) text.replace(at, 2, " ");
  }
  return text;
}

std::string shortened(std::string_view text, size_t width) {
  if (text.size() <= width) return std::string(text);
  size_t end = width - 3;
  while (end > 0 && (text[end] & 0xc0) == 0x80) --end;
  return fmt::format("{}...", text.substr(0, end));
}

std::string shortPlace(const SourceLocation& place) {
  return fmt::format("{}:{}", printable(std::filesystem::path(place.file).filename()), place.line);
}

std::string withCommas(uint64_t number) {
  if (number < 1000) return std::to_string(number);
  return fmt::format("{},{:03}", withCommas(number / 1000), number % 1000);
}

std::string counted(uint64_t number, std::string_view noun, std::string_view plural) {
  if (number != 1 && !plural.empty()) return fmt::format("{} {}", withCommas(number), plural);
  return fmt::format("{} {}{}", withCommas(number), noun, number == 1 ? "" : "s");
}

}  // namespace lockstep::report
