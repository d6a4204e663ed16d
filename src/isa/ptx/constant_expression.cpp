// Precedence climbing over C's operators, with PTX's typing: 64-bit integers and doubles.
#include "isa/ptx/constant_expression.h"

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "support/bits.h"

namespace lockstep::ptx {
namespace {

using enum Constant::Kind;

Constant truth(bool value) { return {Signed, value ? 1U : 0U}; }
Constant real(double value) { return {Double, std::bit_cast<uint64_t>(value)}; }

template <class Number, class... Base>
bool parseWhole(std::string_view text, Number& value, Base... base) {
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base...);
  return error == std::errc() && end == text.data() + text.size();
}

std::optional<Constant> valueOf(std::string_view text) {
  const char prefix = text.size() > 1 && text[0] == '0' ? static_cast<char>(text[1] | 0x20) : '\0';
  uint64_t bits = 0;
  if (prefix == 'f' || prefix == 'd') {
    if (text.size() != (prefix == 'f' ? 10 : 18) || !parseWhole(text.substr(2), bits, 16))
      return {};
    return Constant{prefix == 'f' ? Single : Double, bits};
  }
  if (prefix != 'x' && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    return parseWhole(text, value) ? std::optional(real(value)) : std::nullopt;
  }
  const bool suffixed = text.ends_with('U');
  if (suffixed) text.remove_suffix(1);
  const int base = prefix == 'x' ? 16 : prefix == 'b' ? 2 : text[0] == '0' ? 8 : 10;
  if (!parseWhole(text.substr(base == 16 || base == 2 ? 2 : 0), bits, base)) return {};
  return Constant{suffixed || bits >> 63 != 0 ? Unsigned : Signed, bits};
}

int precedenceOf(std::string_view symbol) {
  constexpr auto kOperators = std::to_array<std::pair<std::string_view, int>>({{"||", 1},
                                                                               {"&&", 2},
                                                                               {"|", 3},
                                                                               {"^", 4},
                                                                               {"&", 5},
                                                                               {"==", 6},
                                                                               {"!=", 6},
                                                                               {"<", 7},
                                                                               {">", 7},
                                                                               {"<=", 7},
                                                                               {">=", 7},
                                                                               {"<<", 8},
                                                                               {">>", 8},
                                                                               {"+", 9},
                                                                               {"-", 9},
                                                                               {"*", 10},
                                                                               {"/", 10},
                                                                               {"%", 10}});
  for (const auto& [text, precedence] : kOperators) {
    if (text == symbol) return precedence;
  }
  return 0;
}

template <class Number>
std::optional<Constant> compare(std::string_view symbol, Number a, Number b) {
  if (symbol == "==") return truth(a == b);
  if (symbol == "!=") return truth(a != b);
  if (symbol == "<") return truth(a < b);
  if (symbol == ">") return truth(a > b);
  if (symbol == "<=") return truth(a <= b);
  if (symbol == ">=") return truth(a >= b);
  return {};
}

std::optional<Constant> applyToReals(std::string_view symbol, double a, double b) {
  if (symbol == "+") return real(a + b);
  if (symbol == "-") return real(a - b);
  if (symbol == "*") return real(a * b);
  if (symbol == "/") return real(a / b);
  return compare(symbol, a, b);
}

Constant applyToIntegers(std::string_view symbol, Constant left, Constant right) {
  const Constant::Kind kind = left.kind == Signed ? right.kind : Unsigned;
  const uint64_t a = left.bits;
  const uint64_t b = right.bits;
  const auto signedA = static_cast<int64_t>(a);
  const auto signedB = static_cast<int64_t>(b);
  if (symbol == "+") return {kind, a + b};
  if (symbol == "-") return {kind, a - b};
  if (symbol == "*") return {kind, a * b};
  if (symbol == "/" && kind == Unsigned) return {kind, a / b};
  if (symbol == "/") return {kind, signedB == -1 ? -a : signedA / signedB};
  if (symbol == "%") return {Signed, a % b};
  if (symbol == "&") return {kind, a & b};
  if (symbol == "|") return {kind, a | b};
  if (symbol == "^") return {kind, a ^ b};
  if (symbol == "&&") return truth(a != 0 && b != 0);
  if (symbol == "||") return truth(a != 0 || b != 0);
  if (symbol == "<<") return {left.kind, b < 64 ? a << b : 0};
  if (symbol == ">>" && left.kind == Unsigned) return {Unsigned, b < 64 ? a >> b : 0};
  if (symbol == ">>") return {Signed, static_cast<uint64_t>(signedA >> std::min<uint64_t>(b, 63))};
  return *(kind == Signed ? compare(symbol, signedA, signedB) : compare(symbol, a, b));
}

class ExpressionParser {
 public:
  explicit ExpressionParser(Lexer& lexer) : lexer_(lexer) {}

  Constant expression() {
    const Lexer::Nesting nesting(lexer_);
    const Constant condition = binary(unary(), 1);
    if (!lexer_.at("?")) return condition;
    const bool holds = integer(lexer_.next(), condition) != 0;
    const Constant ifTrue = expression();
    lexer_.expect(":");
    const Constant ifFalse = expression();
    Constant chosen = holds ? ifTrue : ifFalse;
    if (chosen.isInteger() && (holds ? ifFalse : ifTrue).kind == Unsigned) chosen.kind = Unsigned;
    return chosen;
  }

  /// A cast or a bracketed expression, after its opening parenthesis.
  Constant parenthesised() {
    if (lexer_.at(".s64") || lexer_.at(".u64")) {
      const Token cast = lexer_.next();
      lexer_.expect(")");
      return {cast.text == ".s64" ? Signed : Unsigned, integer(cast, unary())};
    }
    const Constant value = expression();
    lexer_.expect(")");
    return value;
  }

  Constant literal() {
    if (lexer_.accept("WARP_SZ")) return {Signed, 32};
    const Token token = lexer_.expect(Token::Kind::Number, "a number");
    const auto value = valueOf(token.text);
    if (!value) lexer_.fail(token.place, "'{}' is not a number that fits 64 bits", token.text);
    return *value;
  }

 private:
  uint64_t integer(const Token& symbol, Constant value) const {
    if (!value.isInteger()) lexer_.fail(symbol.place, "'{}' needs an integer", symbol.text);
    return value.bits;
  }

  Constant unary() {
    const Lexer::Nesting nesting(lexer_);
    const Token symbol = lexer_.peek();
    if (lexer_.accept("(")) return parenthesised();
    if (lexer_.accept("+")) return unary();
    if (lexer_.accept("!")) return truth(integer(symbol, unary()) == 0);
    if (lexer_.accept("~")) return {Unsigned, ~integer(symbol, unary())};
    if (!lexer_.accept("-")) return literal();
    const Constant value = unary();
    if (value.isInteger()) return {value.kind, -value.bits};
    return {value.kind, value.bits ^ uint64_t{1} << (value.kind == Single ? 31 : 63)};
  }

  Constant binary(Constant left, int lowest) {
    while (precedenceOf(lexer_.peek().text) >= lowest) {
      const Token symbol = lexer_.next();
      left = apply(symbol, left, binary(unary(), precedenceOf(symbol.text) + 1));
    }
    return left;
  }

  Constant apply(const Token& symbol, Constant left, Constant right) const {
    if (!left.isInteger() || !right.isInteger()) {
      const auto result = applyToReals(symbol.text, left.toDouble(), right.toDouble());
      if (!result) lexer_.fail(symbol.place, "'{}' needs integers", symbol.text);
      return *result;
    }
    if (right.bits == 0 && (symbol.text == "/" || symbol.text == "%")) {
      lexer_.fail(symbol.place, "this constant expression divides by zero");
    }
    return applyToIntegers(symbol.text, left, right);
  }

  Lexer& lexer_;
};

}  // namespace

double Constant::toDouble() const {
  if (kind == Single) return std::bit_cast<float>(static_cast<uint32_t>(bits));
  if (kind == Double) return std::bit_cast<double>(bits);
  return kind == Signed ? static_cast<double>(static_cast<int64_t>(bits))
                        : static_cast<double>(bits);
}

std::optional<uint64_t> Constant::bitsAs(const DataType& type) const {
  if (type.isPredicate()) return isInteger() ? std::optional(bits != 0) : std::nullopt;
  const bool wantsReal = type.name == "f32" || type.name == "f64";
  if (isInteger() && !wantsReal) return bits & lowBits(type.bits);
  if (type.packed != 1 || type.bits < 32) return {};
  if (kind == (type.bits == 32 ? Single : Double)) return bits;
  if (type.bits == 32) return std::bit_cast<uint32_t>(static_cast<float>(toDouble()));
  return std::bit_cast<uint64_t>(toDouble());
}

Constant parseConstant(Lexer& lexer) { return ExpressionParser(lexer).expression(); }

uint64_t parseInteger(Lexer& lexer) {
  const Place place = lexer.peek().place;
  const Constant value = parseConstant(lexer);
  if (!value.isInteger()) lexer.fail(place, "expected an integer");
  return value.bits;
}

uint64_t parseLiteral(Lexer& lexer, uint64_t limit) {
  const Place place = lexer.peek().place;
  const Constant value = ExpressionParser(lexer).literal();
  if (!value.isInteger() || value.bits > limit) {
    lexer.fail(place, "expected an integer from 0 to {}", limit);
  }
  return value.bits;
}

}  // namespace lockstep::ptx
