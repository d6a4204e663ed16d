#include "compiler/clang/plugin/source_tokens.h"

#include <clang/Lex/Lexer.h>

#include <algorithm>

namespace lockstep::compiler {

std::vector<std::string_view> tokensOf(const std::string& source) {
  clang::LangOptions language;
  std::vector<std::string> includes;
  clang::LangOptions::setLangDefaults(language, clang::Language::CXX, {}, includes,
                                      clang::LangStandard::lang_gnucxx17);
  clang::Lexer lexer({}, language, source.data(), source.data(), source.data() + source.size());
  std::vector<std::string_view> tokens;
  for (clang::Token token; lexer.LexFromRawLexer(token), token.isNot(clang::tok::eof);) {
    std::string_view text(lexer.getBufferLocation() - token.getLength(), token.getLength());
    // A token at the start of a continued line begins with the backslash.
    text.remove_prefix(std::min(text.find_first_not_of("\\ \t\r\n"), text.size()));
    const bool isOperator = clang::tok::getPunctuatorSpelling(token.getKind()) != nullptr &&
                            token.isNot(clang::tok::coloncolon);
    const size_t step = isOperator ? 1 : text.size();
    for (; !text.empty(); text.remove_prefix(step)) tokens.push_back(text.substr(0, step));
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
