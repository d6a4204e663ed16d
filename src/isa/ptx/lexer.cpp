#include "isa/ptx/lexer.h"

#include <algorithm>
#include <array>

#include "support/text.h"

namespace lockstep::ptx {
namespace {

constexpr unsigned kMaxNesting = 200;
constexpr size_t kLongestQuote = 60;

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isWordChar(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$';
}

}  // namespace

Lexer::Lexer(const SourceFile& file, uint32_t fileIndex)
    : file_(file), text_(withoutByteOrderMark(file.text)), fileIndex_(fileIndex) {
  // A driver is handed PTX with its terminator, and a fat binary pads it with more.
  while (text_.ends_with('\0')) text_.remove_suffix(1);
  next();
}

Lexer::Nesting::Nesting(Lexer& lexer) : lexer_(lexer) {
  if (lexer.depth_ == kMaxNesting) {
    lexer.fail(lexer.peek().place, "this is nested more than {} levels deep", kMaxNesting);
  }
  ++lexer.depth_;
}

Token Lexer::next() {
  const Token taken = current_;
  skipBlanks();
  const size_t start = position_;
  current_.place = here();
  current_.kind = skipToken();
  current_.text = text_.substr(start, position_ - start);
  return taken;
}

bool Lexer::accept(std::string_view text) {
  if (!at(text)) return false;
  next();
  return true;
}

Token Lexer::expect(std::string_view text) {
  if (!at(text)) failExpecting(fmt::format("'{}'", text));
  return next();
}

Token Lexer::expect(Token::Kind kind, std::string_view what) {
  if (!at(kind)) failExpecting(what);
  return next();
}

void Lexer::failExpecting(std::string_view what) const {
  if (at(Token::Kind::End)) fail(current_.place, "expected {}, but the file ends here", what);
  fail(current_.place, "expected {}, but found '{}'", what, current_.text.substr(0, kLongestQuote));
}

char Lexer::charAt(size_t ahead) const {
  return position_ + ahead < text_.size() ? text_[position_ + ahead] : '\0';
}

Place Lexer::here() const {
  return {fileIndex_, line_, static_cast<uint32_t>(position_ - lineStart_ + 1)};
}

void Lexer::advance() {
  const char passed = text_[position_++];
  if (passed != '\n' && (passed != '\r' || charAt(0) == '\n')) return;
  ++line_;
  lineStart_ = position_;
}

void Lexer::skipBlanks() {
  for (;;) {
    const char c = charAt(0);
    if (c == ' ' || (c >= '\t' && c <= '\r')) {
      advance();
    } else if ((c == '/' && charAt(1) == '/') ||
               (c == '@' && text_.substr(position_).starts_with("@@DWARF"))) {
      position_ = std::min(text_.find_first_of("\r\n", position_), text_.size());
    } else if (c == '/' && charAt(1) == '*') {
      const size_t end = text_.find("*/", position_ + 2);
      if (end == std::string_view::npos) fail(here(), "this comment is never closed");
      while (position_ < end + 2) advance();
    } else {
      return;
    }
  }
}

void Lexer::skipWord() {
  do ++position_;
  while (isWordChar(charAt(0)));
}

void Lexer::skipNumber() {
  const bool decimal = charAt(0) != '0' || !isWordChar(charAt(1)) || (charAt(1) | 0x20) == 'e';
  while (isWordChar(charAt(0)) || charAt(0) == '.') {
    const bool signedExponent =
        decimal && (charAt(0) | 0x20) == 'e' && (charAt(1) == '+' || charAt(1) == '-');
    position_ += signedExponent ? 2 : 1;
  }
}

void Lexer::skipString() {
  const Place start = here();
  for (++position_; charAt(0) != '"'; ++position_) {
    if (charAt(0) == '\\') ++position_;
    if (position_ >= text_.size() || charAt(0) == '\n') fail(start, "this string is never closed");
  }
  ++position_;
}

void Lexer::skipPunctuation() {
  constexpr std::array<std::string_view, 8> kPairs{"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
  constexpr std::string_view kSingles = ",;:[](){}<>+-*/%&|^~!?=@";
  const char c = charAt(0);
  if (c == '#') fail(here(), "this PTX needs the C preprocessor; run it through `cpp -P` first");
  if (kSingles.find(c) == std::string_view::npos) {
    if (c > ' ' && c < '\x7f') fail(here(), "unexpected character '{}'", c);
    fail(here(), "unexpected byte 0x{:02x}; PTX is ASCII text", static_cast<uint8_t>(c));
  }
  position_ += std::ranges::count(kPairs, text_.substr(position_, 2)) != 0 ? 2 : 1;
}

Token::Kind Lexer::skipToken() {
  if (position_ == text_.size()) return Token::Kind::End;
  const char c = charAt(0);
  // This tells the modifier in tex.2d from the number .2, and the remainder 7%4 from a name.
  const bool attached = position_ > 0 && isWordChar(text_[position_ - 1]);
  if (isDigit(c) || (c == '.' && isDigit(charAt(1)) && !attached)) {
    skipNumber();
    return Token::Kind::Number;
  }
  if (c == '.' && isWordChar(charAt(1))) {
    skipWord();
    while (charAt(0) == ':' && charAt(1) == ':') {
      ++position_;
      skipWord();
    }
    return Token::Kind::DotWord;
  }
  if (isWordChar(c) || (c == '%' && isWordChar(charAt(1)) && !attached)) {
    skipWord();
    return Token::Kind::Name;
  }
  if (c == '"') {
    skipString();
    return Token::Kind::String;
  }
  skipPunctuation();
  return Token::Kind::Punctuation;
}

std::string unquote(std::string_view token) {
  const auto isOctal = [&](size_t at) { return token[at] >= '0' && token[at] <= '7'; };
  std::string text;
  for (size_t at = 1; at + 1 < token.size(); ++at) {
    if (token[at] != '\\') {
      text += token[at];
    } else if (!isOctal(++at)) {
      text += token[at];
    } else {
      unsigned code = 0;
      for (const size_t end = at + 3; at < end && isOctal(at); ++at)
        code = code * 8 + token[at] - '0';
      text += static_cast<char>(code);
      --at;
    }
  }
  return text;
}

}  // namespace lockstep::ptx
