#include "compiler/clang/plugin/source_edits.h"

#include <clang/Basic/CharInfo.h>
#include <llvm/Support/FormatVariadic.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "compiler/clang/plugin/source_tokens.h"

namespace lockstep::compiler {
namespace {

constexpr size_t kNone = std::string_view::npos;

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
    const bool startsName = rest.size() > 1 && clang::isAsciiIdentifierContinue(rest[0]) &&
                            !clang::isDigit(rest[0]) && !clang::isDigit(rest[1]) && rest[1] != '[';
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
  return llvm::StringRef(source.substr(start)).ltrim(" \t\r\f\v").starts_with('#');
}

/// The first token that starts at `offset` or later.
Tokens::iterator tokenFrom(Tokens tokens, std::string_view source, size_t offset) {
  return std::ranges::lower_bound(tokens, offset, {},
                                  [&](std::string_view token) { return offsetOf(token, source); });
}

/// The declaration around `offset`, without its semicolon.
Tokens declarationAt(Tokens tokens, std::string_view source, size_t offset) {
  const auto inside = tokenFrom(tokens, source, offset);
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
    if (depth == 0 && endsName && clang::isAsciiIdentifierContinue(token.front()))
      names.push_back(token);
  }
  return names;
}

/// Whether `tokens` start with a list of template arguments and a parenthesis.
bool startsTemplateCall(Tokens tokens) {
  int depth = 0;
  int parentheses = 0;
  for (size_t index = 0; index + 1 < tokens.size() && tokens[index] != ";"; ++index) {
    parentheses += tokens[index] == "(" ? 1 : tokens[index] == ")" ? -1 : 0;
    if (parentheses < 0) return false;
    if (parentheses == 0) depth += tokens[index] == "<" ? 1 : tokens[index] == ">" ? -1 : 0;
    if (depth <= 0) return index != 0 && tokens[index + 1] == "(";
  }
  return false;
}

}  // namespace

std::string escapeRegisterNames(const std::string& source) {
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

std::string separateOperands(const std::string& source) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  std::vector<size_t> offsets;
  for (size_t index = 0; index < tokens.size(); ++index) {
    if (!isOneOf(tokens[index], {"asm", "__asm", "__asm__"})) continue;
    bool inOperands = false;
    for (++index; index + 1 < tokens.size() && tokens[index] != ";"; ++index) {
      inOperands |= tokens[index].starts_with(':');
      if (inOperands && tokens[index] == ")" && tokens[index + 1].starts_with('"'))
        offsets.push_back(offsetOf(tokens[index], source) + 1);
    }
  }
  std::string edited(source);
  for (const size_t offset : std::views::reverse(offsets)) edited.insert(offset, 1, ',');
  return edited;
}

// The variables become members of a structure, which lies in a union. References take their names;
// being constants, those need no capture in a lambda.
std::string leaveUnconstructed(const std::string& source, size_t offset) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  const Tokens declaration = declarationAt(tokens, source, offset);
  const std::vector<std::string_view> names = declaredNames(declaration);
  std::string edited(source);
  const auto isAtOffset = [&](std::string_view name) { return offsetOf(name, source) == offset; };
  if (std::ranges::count(declaration, "__shared__") == 0 || std::ranges::none_of(names, isAtOffset))
    return edited;

  const std::string holder = "__shared_" + std::string(names.front());
  std::string after =
      llvm::formatv("; }; static __shared__ ::__lockstep::Unconstructed<{0}_t> {0}", holder);
  for (const std::string_view name : names) {
    after += llvm::formatv("; [[maybe_unused]] constexpr auto& {0} = {1}.value.{0}", name, holder);
  }
  edited.insert(offsetOf(declaration.back(), source) + declaration.back().size(), after);
  for (const std::string_view token : declaration) {
    if (isOneOf(token, {"__shared__", "__device__", "static"}))
      edited.replace(offsetOf(token, source), token.size(), token.size(), ' ');
  }
  return edited.insert(offsetOf(declaration.front(), source), "struct " + holder + "_t { ");
}

std::string placeInDynamicShared(const std::string& source, size_t offset) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  const Tokens declaration = declarationAt(tokens, source, offset);
  std::string edited(source);
  if (declaredNames(declaration).size() != 1 || declaration.back() == "]") return edited;
  const std::string_view name = declaration.back();
  return edited.replace(
      offsetOf(name, source), name.size(),
      llvm::formatv("__shared_{0}[]; [[maybe_unused]] constexpr auto& {0} = *__shared_{0}", name));
}

std::string joinChevrons(const std::string& source) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  std::string edited(source);
  bool inLaunch = false;
  for (size_t index = 1; index + 3 < tokens.size(); ++index) {
    const char bracket = inLaunch ? '>' : '<';
    const auto isBracket = [&](std::string_view token) { return token.front() == bracket; };
    if (!std::ranges::all_of(Tokens(tokens).subspan(index, 3), isBracket)) continue;
    if (inLaunch ? tokens[index + 3] != "(" : tokens[index - 1] == "operator") continue;
    const auto start = edited.begin() + static_cast<ptrdiff_t>(offsetOf(tokens[index], source));
    const auto end = start + (tokens[index + 2].end() - tokens[index].begin());
    std::fill(std::remove(start, end, bracket), end, bracket);
    inLaunch = !inLaunch;
  }
  return edited;
}

std::string markMemberTemplate(const std::string& source, size_t offset) {
  const std::vector<std::string_view> all = tokensOf(source);
  const Tokens tokens = all;
  for (auto name = tokenFrom(tokens, source, offset); name != tokens.end() && *name != ";";
       ++name) {
    const bool isMember = name - tokens.begin() >= 2 &&
                          (isOneOf(name[-1], {"::", "."}) || (name[-2] == "-" && name[-1] == ">"));
    if (isMember && startsTemplateCall({name + 1, tokens.end()}))
      return std::string(source).insert(offsetOf(*name, source), "template ");
  }
  return source;
}

std::string markDependentTemplate(const std::string& source, size_t offset) {
  const std::vector<std::string_view> all = tokensOf(source);
  const Tokens tokens = all;
  const auto name = tokenFrom(tokens, source, offset);
  if (name == tokens.begin() || tokens.end() - name < 2 || name[1] != "<" ||
      !isOneOf(name[-1], {"::", ".", ">"}))
    return source;
  return std::string(source).insert(offsetOf(*name, source), "template ");
}

std::string markDependentType(const std::string& source, size_t offset) {
  const std::vector<std::string_view> all = tokensOf(source);
  const Tokens tokens = all;
  const auto name = tokenFrom(tokens, source, offset);
  if (tokens.end() - name < 2 || !isOneOf(name[1], {"::", "<"}) ||
      (name != tokens.begin() && name[-1] == "typename"))
    return source;
  return std::string(source).insert(offsetOf(*name, source), "typename ");
}

std::string addAttributes(const std::string& source, size_t offset, std::string_view attributes) {
  const std::vector<std::string_view> tokens = tokensOf(source);
  auto name = std::ranges::find(tokens, offset,
                                [&](std::string_view token) { return offsetOf(token, source); });
  if (name == tokens.end()) return source;
  // They go before the classes and namespaces that qualify the name.
  while (name - tokens.begin() >= 2 && name[-1] == "::") {
    name -= 2;
    for (int depth = 0; name != tokens.begin() && (*name == ">" || depth != 0); --name)
      depth += *name == ">" ? 1 : *name == "<" ? -1 : 0;
  }
  return std::string(source).insert(offsetOf(*name, source), std::string(attributes) + " ");
}

std::string inlineEnclosingFunction(const std::string& source, size_t offset) {
  const std::vector<std::string_view> all = tokensOf(source);
  const Tokens tokens = all;
  auto token = tokenFrom(tokens, source, offset);
  // Going backwards, the depth falls below 0 in the heads of the blocks around `offset`.
  for (int depth = 0; token != tokens.begin();) {
    --token;
    depth += *token == "}" ? 1 : *token == "{" ? -1 : 0;
    if (depth >= 0 || *token != "__host__") continue;
    const Tokens head = declarationAt(tokens, source, offsetOf(*token, source));
    if (std::ranges::count(head, "inline") != 0) break;
    return std::string(source).insert(offsetOf(*token, source), "inline ");
  }
  return source;
}

}  // namespace lockstep::compiler
