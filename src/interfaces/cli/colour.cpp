#include "interfaces/cli/colour.h"

#include <fmt/core.h>
#include <unistd.h>

#include "support/process.h"
#include "support/text.h"

namespace lockstep::cli {
namespace {

std::string colourLine(std::string_view line) {
  // Quoted source is indented.
  if (line.starts_with(' ')) return std::string(line);
  for (size_t at = 0;; at += 2) {
    for (const auto& [word, colour] : {std::pair<std::string_view, int>{"error:", 31},
                                       {"fatal error:", 31},
                                       {"warning:", 35},
                                       {"note:", 36}}) {
      if (!line.substr(at).starts_with(word)) continue;
      return fmt::format("\x1b[1m{}\x1b[{}m{}\x1b[0m{}", line.substr(0, at), colour, word,
                         line.substr(at + word.size()));
    }
    at = line.find(": ", at);
    if (at == std::string_view::npos) return std::string(line);
  }
}

}  // namespace

bool wantsColour() {
  return ::isatty(STDERR_FILENO) != 0 && environmentVariable("NO_COLOR").empty() &&
         environmentVariable("TERM") != "dumb";
}

std::string colourSeverities(std::string_view text) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) lines.push_back(colourLine(line));
  return join(lines, "\n");
}

}  // namespace lockstep::cli
