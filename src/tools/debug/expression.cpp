#include "tools/debug/expression.h"

#include <array>
#include <cctype>

#include "support/error.h"
#include "support/text.h"

namespace lockstep::debug {
namespace {

using Form = Expression::Form;

/// It bounds the depth of every recursion over an expression.
constexpr size_t kMostTokens = 256;

/// From the loosest to the tightest.
constexpr auto kLevels = std::to_array<std::string_view>(
    {"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "@", "+ -", "* / %"});

bool isDigit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool isInWord(char letter) {
  const auto byte = static_cast<unsigned char>(letter);
  return std::isalnum(byte) != 0 || letter == '_' || letter == '$' || byte >= 0x80;
}

bool isWord(std::string_view token) { return !token.empty() && isInWord(token[0]); }

size_t lengthOfToken(std::string_view text, bool followsDot) {
  if (!isInWord(text[0])) return isAmong(text.substr(0, 2), "|| && == != <= >= << >> ->") ? 2 : 1;
  const bool isDecimal = isDigit(text[0]) && !followsDot && !text.starts_with("0x");
  size_t length = 1;
  for (; length < text.size(); ++length) {
    const char next = text[length];
    const bool signsExponent =
        (next == '-' || next == '+') && std::tolower(text[length - 1]) == 'e';
    if (!isInWord(next) && (!isDecimal || (next != '.' && !signsExponent))) break;
  }
  return length;
}

class Parser {
 public:
  explicit Parser(std::string_view text) {
    for (text = trim(text); !text.empty(); text = trim(text.substr(tokens_.back().size()))) {
      if (tokens_.size() == kMostTokens) fail("the expression has more than {} parts", kMostTokens);
      tokens_.push_back(
          text.substr(0, lengthOfToken(text, !tokens_.empty() && tokens_.back() == ".")));
    }
  }

  Expression whole() {
    Expression result = choice();
    if (peek() == "=")
      fail("values cannot be changed, since the launch must repeat itself; to compare, write ==");
    if (!peek().empty()) reject("an operator");
    return result;
  }

 private:
  std::string_view peek(size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? tokens_[next_ + ahead] : "";
  }
  std::string take() { return std::string(tokens_[next_++]); }

  bool accept(std::string_view token) {
    const bool isThere = peek() == token;
    next_ += isThere ? 1 : 0;
    return isThere;
  }

  void expect(std::string_view token) {
    if (!accept(token)) reject(fmt::format("'{}'", token));
  }

  [[noreturn]] void reject(std::string_view wanted) const {
    if (peek().empty()) fail("expected {} at the end of the expression", wanted);
    fail("expected {} in the expression, not '{}'", wanted, peek());
  }

  Expression choice() {
    Expression condition = binary(0);
    if (!accept("?")) return condition;
    Expression first = choice();
    expect(":");
    return {Form::Choice, "?", {std::move(condition), std::move(first), choice()}};
  }

  Expression binary(size_t level) {
    if (level == kLevels.size()) return unary();
    Expression left = binary(level + 1);
    while (!peek().empty() && isAmong(peek(), kLevels[level]))
      left = {Form::Binary, take(), {left, binary(level + 1)}};
    return left;
  }

  /// The tokens of a cast's type, if one comes next. `(a) - b` is a difference, and `(int) -b` a
  /// cast.
  size_t lengthOfCast() const {
    if (peek() != "(" || !isWord(peek(1)) || isDigit(peek(1)[0])) return 0;
    size_t length = 1;
    while (isWord(peek(length + 1))) ++length;
    while (peek(length + 1) == "*") ++length;
    if (peek(length + 1) != ")") return 0;
    const std::string_view after = peek(length + 2);
    const bool isSurely =
        length > 1 ||
        isAmong(peek(1), "bool char short int unsigned uint long float double size_t");
    return isSurely || isWord(after) || after == "(" ? length : 0;
  }

  Expression unary() {
    if (!peek().empty() && isAmong(peek(), "- + ! ~ * & sizeof"))
      return {Form::Unary, take(), {unary()}};
    size_t length = lengthOfCast();
    if (length == 0) return postfix(primary());
    expect("(");
    std::string type;
    for (; length != 0; --length) {
      const std::string word = take();
      if (!isAmong(word, "const volatile struct"))
        type += (type.empty() || word == "*" ? "" : " ") + word;
    }
    expect(")");
    return {Form::Cast, type, {unary()}};
  }

  Expression primary() {
    if (accept("(")) {
      Expression inner = choice();
      expect(")");
      return inner;
    }
    if (peek() == "%" && isWord(peek(1))) ++next_;
    if (!isWord(peek())) reject("a name or a number");
    if (isDigit(peek()[0])) return {Form::Number, take()};
    const bool isRegister =
        next_ != 0 && tokens_[next_ - 1] == "%" && (next_ == 1 || !endsOperand(tokens_[next_ - 2]));
    Expression name{Form::Name, (isRegister ? "$" : "") + take()};
    if (!accept("(")) return name;
    Expression call{Form::Call, name.text, {choice()}};
    expect(")");
    return call;
  }

  static bool endsOperand(std::string_view token) {
    return isWord(token) || token == ")" || token == "]";
  }

  Expression postfix(Expression base) {
    for (;;) {
      if (accept("[")) {
        base = {Form::Index, "[]", {base, choice()}};
        expect("]");
      } else if (accept(".") || accept("->")) {
        if (!isWord(peek())) reject("a member's name");
        // As rustc names the members of tuples.
        base = {Form::Member, isDigit(peek()[0]) ? "__" + take() : take(), {base}};
      } else {
        return base;
      }
    }
  }

  std::vector<std::string_view> tokens_;
  size_t next_ = 0;
};

}  // namespace

Expression parseExpression(std::string_view text) { return Parser(text).whole(); }

}  // namespace lockstep::debug
