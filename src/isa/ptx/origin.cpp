#include "isa/ptx/origin.h"

namespace lockstep::ptx {
namespace {

constexpr size_t kDeepestInlining = 64;

/// The text on one line, without comments.
std::string tidy(std::string_view text) {
  std::string line;
  for (size_t at = 0; at < text.size(); ++at) {
    const bool comment = text.substr(at, 2) == "//";
    if (comment) at = std::min(text.find_first_of("\r\n", at), text.size() - 1);
    if (!comment && text[at] > ' ') {
      line += text[at];
    } else if (!line.ends_with(' ')) {
      line += ' ';
    }
  }
  if (line.ends_with(' ')) line.pop_back();
  return line;
}

}  // namespace

ir::Origin originOf(const Syntax& syntax, const Function& function, const Place& place,
                    std::string_view text, std::optional<uint32_t> lineMark) {
  ir::Origin origin{.text = tidy(text), .position = place.line};
  const auto& names = syntax.files[place.file].sourceNames;
  for (size_t depth = 0; lineMark && depth < kDeepestInlining; ++depth) {
    const LineMark& mark = function.lineMarks[*lineMark];
    const auto name = names.find(mark.file);
    if (name != names.end() && mark.line != 0) {
      origin.source.push_back({name->second, mark.line, mark.column});
    }
    lineMark = mark.inlinedAt;
  }
  return origin;
}

}  // namespace lockstep::ptx
