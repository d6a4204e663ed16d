#include "tools/report/wording.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

namespace lockstep::report {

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

std::string coordinates(const std::array<uint32_t, 3>& position) {
  return fmt::format("({},{},{})", position[0], position[1], position[2]);
}

}  // namespace lockstep::report
