#include "compiler/nvcc_dialect.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <ranges>
#include <vector>

#include "support/text.h"

namespace lockstep::compiler {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool isDigit(char character) { return std::isdigit(static_cast<unsigned char>(character)) != 0; }

bool isWordPart(char character) {
  return std::isalnum(static_cast<unsigned char>(character)) != 0 || character == '_';
}

/// The first `stop` that no backslash escapes, or the end.
size_t findUnescaped(std::string_view text, size_t at, std::string_view stops) {
  for (; at < text.size() && stops.find(text[at]) == kNone; ++at) {
    if (text[at] == '\\') at += text.substr(at + 1).starts_with("\r\n") ? 2 : 1;
  }
  return std::min(at, text.size());
}

size_t lengthThrough(std::string_view text, std::string_view end, size_t from) {
  const size_t found = text.find(end, from);
  return found == kNone ? text.size() : found + end.size();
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

/// Views into `source`, without comments and white space.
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

using Tokens = std::span<const std::string_view>;

size_t offsetOf(std::string_view token, std::string_view source) {
  return token.data() - source.data();
}

bool isOneOf(std::string_view token, std::initializer_list<std::string_view> words) {
  return std::ranges::count(words, token) != 0;
}

/// What precedes the operands of the asm statement that `tokens` follow. Empty if it has none, for
/// then clang takes the text as it is.
Tokens assemblyText(Tokens tokens) {
  int depth = 0;
  for (size_t index = 0; index < tokens.size(); ++index) {
    const std::string_view token = tokens[index];
    if (depth == 1 && token.starts_with(':')) return tokens.first(index);
    if (token == "(") ++depth;
    if ((token == ")" && --depth <= 0) || token == ";") break;
  }
  return {};
}

/// Appends the offsets in `literal` of each % that starts a name. An operand is %1, %n1 or %[name].
void findRegisterNames(std::string_view literal, bool nameFollows, std::vector<size_t>& offsets,
                       size_t base) {
  for (size_t at = literal.find('%'); at != kNone; at = literal.find('%', at + 2)) {
    const std::string_view rest = literal.substr(at + 1);
    const bool startsName = rest.size() > 1 && isWordPart(rest[0]) && !isDigit(rest[0]) &&
                            !isDigit(rest[1]) && rest[1] != '[';
    if (startsName || (rest == "\"" && nameFollows)) offsets.push_back(base + at);
  }
}

/// Whether `token` is part of a preprocessing directive, or the end of one.
bool isInDirective(std::string_view token, std::string_view source) {
  size_t start = offsetOf(token, source);
  const auto isContinued = [&](size_t lineStart) {
    const std::string_view before = source.substr(0, lineStart);
    return before.ends_with("\\\n") || before.ends_with("\\\r\n");
  };
  do start = start < 2 ? 0 : source.rfind('\n', start - 2) + 1;
  while (isContinued(start));
  return trim(source.substr(start, offsetOf(token, source) + 1 - start)).starts_with('#');
}

/// The declaration around `offset`, without its semicolon.
Tokens declarationAt(Tokens tokens, std::string_view source, size_t offset) {
  const auto inside = std::ranges::lower_bound(
      tokens, offset, {}, [&](std::string_view token) { return offsetOf(token, source); });
  auto first = inside;
  while (first != tokens.begin() && !isOneOf(first[-1], {";", "{", "}", ":"}) &&
         !isInDirective(first[-1], source)) {
    --first;
  }
  const auto last = std::find(inside, tokens.end(), ";");
  return last == tokens.end() ? Tokens{} : Tokens{first, last};
}

/// Empty if any of the variables has an initialiser.
std::vector<std::string_view> declaredNames(Tokens declaration) {
  std::vector<std::string_view> names;
  int depth = 0;
  for (size_t index = 0; index < declaration.size(); ++index) {
    const std::string_view token = declaration[index];
    if (depth == 0 && isOneOf(token, {"=", "{"})) return {};
    // Within other brackets, < and > may be operators.
    constexpr int kBracket = 1000;
    if (isOneOf(token, {"(", "["})) depth += kBracket;
    if (isOneOf(token, {")", "]"})) depth -= kBracket;
    if (depth < kBracket && isOneOf(token, {"<", ">"})) depth += token == "<" ? 1 : -1;
    const bool endsName =
        index + 1 == declaration.size() || isOneOf(declaration[index + 1], {",", "["});
    if (depth == 0 && endsName && isWordPart(token.front())) names.push_back(token);
  }
  return names;
}

struct Diagnostic {
  std::string file;
  size_t line = 0, column = 0;
  std::string_view text;
};

/// The lines of the form "file:line:column: error: text", and the notes among them.
std::vector<Diagnostic> parseDiagnostics(std::string_view output) {
  std::vector<Diagnostic> diagnostics;
  for (const std::string_view line : split(output, '\n')) {
    const size_t end = std::min(line.find(": error: "), line.find(": note: "));
    const std::vector<std::string_view> parts = split(line.substr(0, end), ':');
    if (end == kNone || parts.size() < 3) continue;
    const std::string_view lineText = parts[parts.size() - 2];
    const auto lineNumber = parseInteger<size_t>(lineText);
    const auto column = parseInteger<size_t>(parts.back());
    if (!lineNumber || !column) continue;
    diagnostics.push_back({std::string(line.substr(0, offsetOf(lineText, line) - 1)), *lineNumber,
                           *column, line.substr(end + 2)});
  }
  return diagnostics;
}

size_t offsetOf(const Diagnostic& place, std::string_view source) {
  size_t start = 0;
  for (size_t line = 1; line < place.line && start < source.size(); ++line) {
    start = lengthThrough(source, "\n", start);
  }
  return start + place.column - 1;
}

}  // namespace

std::string escapeRegisterNames(std::string_view source) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  std::vector<size_t> offsets;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!isOneOf(tokens[index], {"asm", "__asm", "__asm__"})) continue;
    const Tokens text = assemblyText(Tokens(tokens).subspan(index + 1));
    for (size_t part = 0; part < text.size(); ++part) {
      // A macro may supply the name: "%" #name.
      const bool nameFollows = part + 1 < text.size() && text[part + 1] == "#";
      if (text[part].ends_with('"'))
        findRegisterNames(text[part], nameFollows, offsets, offsetOf(text[part], source));
    }
    index += text.size();
  }
  std::string edited(source);
  for (const size_t offset : std::views::reverse(offsets)) edited.insert(offset, 1, '%');
  return edited;
}

// The variables become members of a structure, which lies in a union. References take their names;
// being constants, those need no capture in a lambda.
std::string leaveUnconstructed(std::string_view source, size_t offset) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  const Tokens declaration = declarationAt(tokens, source, offset);
  const std::vector<std::string_view> names = declaredNames(declaration);
  std::string edited(source);
  const auto isAtOffset = [&](std::string_view name) { return offsetOf(name, source) == offset; };
  if (std::ranges::count(declaration, "__shared__") == 0 || std::ranges::none_of(names, isAtOffset))
    return edited;

  const std::string holder = fmt::format("__shared_{}", names.front());
  std::string after =
      fmt::format("; }}; static __shared__ ::__lockstep::Unconstructed<{0}_t> {0}", holder);
  for (const std::string_view name : names) {
    after += fmt::format("; [[maybe_unused]] constexpr auto& {0} = {1}.value.{0}", name, holder);
  }
  edited.insert(offsetOf(declaration.back(), source) + declaration.back().size(), after);
  for (const std::string_view token : declaration) {
    if (isOneOf(token, {"__shared__", "__device__", "static"}))
      edited.replace(offsetOf(token, source), token.size(), token.size(), ' ');
  }
  return edited.insert(offsetOf(declaration.front(), source),
                       fmt::format("struct {}_t {{ ", holder));
}

bool editForClang(std::string_view diagnostics, EditedSources& sources,
                  const std::function<std::string(const std::string&)>& readSource) {
  struct Edits {
    bool hasRegisterNames = false;
    std::map<std::pair<size_t, size_t>, Diagnostic> sharedVariables;
  };
  std::map<std::string, Edits> wanted;
  bool inAssemblyError = false;
  for (const Diagnostic& diagnostic : parseDiagnostics(diagnostics)) {
    // The notes lead to the macros that the text came from.
    if (diagnostic.text.starts_with("error"))
      inAssemblyError = contains(diagnostic.text, "% escape");
    if (inAssemblyError) wanted[diagnostic.file].hasRegisterNames = true;
    if (contains(diagnostic.text, "initialization is not supported for __shared__")) {
      wanted[diagnostic.file].sharedVariables[{diagnostic.line, diagnostic.column}] = diagnostic;
    }
  }
  bool changed = false;
  for (const auto& [file, edits] : wanted) {
    const std::string before = sources.contains(file) ? sources.at(file) : readSource(file);
    std::string text = before;
    for (const auto& [position, place] : std::views::reverse(edits.sharedVariables)) {
      text = leaveUnconstructed(text, offsetOf(place, text));
    }
    if (edits.hasRegisterNames) text = escapeRegisterNames(text);
    if (text == before) continue;
    sources[file] = std::move(text);
    changed = true;
  }
  return changed;
}

}  // namespace lockstep::compiler
