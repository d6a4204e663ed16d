#include "compiler/clang/source_tokens.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr size_t kNone = std::string_view::npos;

/// The first `stop` that no backslash escapes, or the end.
size_t findUnescaped(std::string_view text, size_t at, std::string_view stops) {
  for (; at < text.size() && stops.find(text[at]) == kNone; ++at) {
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return std::min(at, text.size());
}

/// Of the token, comment or single other character that starts `text`.
size_t lengthOfToken(std::string_view text) {
  if (text.starts_with("//")) return findUnescaped(text, 0, "\n");
  if (text.starts_with("/*")) return lengthThrough(text, "*/", 2);
  if (text.starts_with("R\"")) {
    return lengthThrough(text, fmt::format("){}\"", text.substr(2, text.find('(') - 2)), 2);
  }
  if (text.front() == '"' || text.front() == '\'') {
    return std::min(findUnescaped(text, 1, text.front() == '"' ? "\"\n" : "'\n") + 1, text.size());
  }
  if (text.starts_with("::")) return 2;
  const auto continues = [&](char next) {
    return isWordPart(next) || (next == '\'' && isDigit(text.front()));
  };
  return std::max<size_t>(1, std::ranges::find_if_not(text, continues) - text.begin());
}

}  // namespace

bool isDigit(char character) { return std::isdigit(static_cast<unsigned char>(character)) != 0; }

bool isWordPart(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

size_t lengthThrough(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == kNone ? text.size() : found + end.size();
}

std::vector<std::string_view> tokensOf(std::string_view source) {
  std::vector<std::string_view> tokens;
  while (!source.empty()) {
    const std::string_view token = source.substr(0, lengthOfToken(source));
    source.remove_prefix(token.size());
    const bool isComment = token.starts_with("//") || token.starts_with("/*");
    if (!isComment && token != "\\" && !trim(token).empty()) tokens.push_back(token);
  }
  return tokens;
}

size_t offsetOf(std::string_view token, std::string_view source) {
  return token.data() - source.data();
}

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) != 0;
}

}  // namespace lockstep::compiler
