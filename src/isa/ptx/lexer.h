#pragma once

#include <string>
#include <string_view>

#include "isa/ptx/syntax.h"
#include "support/error.h"

namespace lockstep::ptx {

struct Token {
  enum class Kind : uint8_t { End, Name, DotWord, Number, String, Punctuation };

  Kind kind = Kind::End;
  std::string_view text;
  Place place;

  /// A DotWord without its dot.
  std::string_view word() const { return text.substr(1); }
};

/// Splits a file into tokens, one ahead of the parser.
class Lexer {
 public:
  Lexer(const SourceFile& file, uint32_t fileIndex);

  const Token& peek() const { return current_; }
  bool at(Token::Kind kind) const { return current_.kind == kind; }
  bool at(std::string_view text) const { return current_.text == text; }
  Token next();
  bool accept(std::string_view text);
  Token expect(std::string_view text);
  Token expect(Token::Kind kind, std::string_view what);

  [[noreturn]] void failExpecting(std::string_view what) const;

  template <class... Args>
  [[noreturn]] void fail(const Place& place, fmt::format_string<Args...> format,
                         Args&&... args) const {
    failAt({file_.name, place.line, place.column}, format, std::forward<Args>(args)...);
  }

  /// Counts one level of nesting while it lives, so that no input can overflow the stack.
  class Nesting {
   public:
    explicit Nesting(Lexer& lexer);
    ~Nesting() { --lexer_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    Lexer& lexer_;
  };

 private:
  char charAt(size_t ahead) const;
  Place here() const;
  void advance();
  void skipBlanks();
  void skipWord();
  void skipNumber();
  void skipString();
  void skipPunctuation();
  Token::Kind skipToken();

  const SourceFile& file_;
  std::string_view text_;
  uint32_t fileIndex_;
  size_t position_ = 0;
  size_t lineStart_ = 0;
  uint32_t line_ = 1;
  unsigned depth_ = 0;
  Token current_;
};

/// The text that a String token stands for.
std::string unquote(std::string_view token);

}  // namespace lockstep::ptx
