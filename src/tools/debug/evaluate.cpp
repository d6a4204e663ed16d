#include "tools/debug/evaluate.h"

#include <cmath>

#include "support/bits.h"
#include "support/error.h"
#include "support/text.h"

namespace lockstep::debug {
namespace {

using Form = Expression::Form;

bool isPointer(const Value& value) {
  return value.type->kind == Kind::Pointer || value.type->kind == Kind::Array;
}

template <class Number>
std::optional<bool> compare(std::string_view sign, Number a, Number b) {
  if (sign == "==" || sign == "!=") return (a == b) == (sign == "==");
  if (sign == "<" || sign == "<=") return a < b || (sign == "<=" && a == b);
  if (sign == ">" || sign == ">=") return a > b || (sign == ">=" && a == b);
  return std::nullopt;
}

uint64_t divide(bool wantsRest, uint64_t a, uint64_t b, bool isSigned) {
  if (b == 0) fail("division by zero");
  if (!isSigned) return wantsRest ? a % b : a / b;
  const __int128 wide = static_cast<int64_t>(a);
  return static_cast<uint64_t>(wantsRest ? wide % static_cast<int64_t>(b)
                                         : wide / static_cast<int64_t>(b));
}

uint64_t compute(std::string_view sign, uint64_t a, uint64_t b, bool isSigned) {
  switch (sign[0]) {
    case '+':
      return a + b;
    case '-':
      return a - b;
    case '*':
      return a * b;
    case '&':
      return a & b;
    case '|':
      return a | b;
    case '^':
      return a ^ b;
    case '<':
      return b < 64 ? a << b : 0;
    case '>':
      if (isSigned) return static_cast<int64_t>(a) >> std::min<uint64_t>(b, 63);
      return b < 64 ? a >> b : 0;
    default:
      return divide(sign == "%", a, b, isSigned);
  }
}

class Evaluator {
 public:
  explicit Evaluator(const Scene& scene) : scene_(scene), types_(scene.types()) {}

  Value of(const Expression& expression) {
    const std::vector<Expression>& operands = expression.operands;
    switch (expression.form) {
      case Form::Name:
        return name(expression.text);
      case Form::Number:
        return literal(expression.text);
      case Form::Unary:
        if (expression.text == "*" && isReference(operands[0])) return of(operands[0]);
        return unary(expression.text, of(operands[0]));
      case Form::Binary:
        if (expression.text == "&&") return truth(holds(operands[0]) && holds(operands[1]));
        if (expression.text == "||") return truth(holds(operands[0]) || holds(operands[1]));
        return binary(expression.text, of(operands[0]), of(operands[1]));
      case Form::Choice:
        return of(operands[holds(operands[0]) ? 1 : 2]);
      case Form::Member:
        return member(of(operands[0]), expression.text);
      case Form::Index:
        return scene_.elementOf(of(operands[0]), integer(of(operands[1])));
      case Form::Cast:
        return convert(of(operands[0]), typeNamed(expression.text));
      case Form::Call:
        return call(expression.text, of(operands[0]));
    }
    return {};
  }

  bool holds(const Expression& condition) { return scene_.numberOf(of(condition)) != 0; }

 private:
  /// Rust's are followed at once, like C++'s, but its users write `*x`.
  bool isReference(const Expression& operand) const {
    const std::optional<Value> found =
        operand.form == Form::Name ? scene_.lookUp(operand.text) : std::nullopt;
    return found && found->type->name.starts_with('&') && found->type->kind == Kind::Reference;
  }

  Value truth(bool value) { return makeValue(types_.number(Kind::Bool, 1), value ? 1 : 0); }

  int64_t integer(const Value& value) const {
    if (isFloat(*value.type)) fail("expected a whole number, not a {}", value.type->name);
    return static_cast<int64_t>(scene_.bitsOf(value));
  }

  Value name(const std::string& text) {
    if (const std::optional<Value> found = scene_.lookUp(text)) return scene_.resolve(*found);
    if (text == "true" || text == "false") return truth(text == "true");
    if (text == "nullptr" || text == "NULL") return makeValue(typeNamed("void*"), 0);
    if (text.starts_with('$')) fail("there is no register '{}' here", text.substr(1));
    fail("there is no variable '{}' here", text);
  }

  Value literal(std::string_view text) {
    const int base = text.starts_with("0x")   ? 16
                     : text.starts_with("0b") ? 2
                     : text.starts_with("0")  ? 8
                                              : 10;
    const std::string_view digits = text.substr(0, text.find_last_not_of("uUlL") + 1);
    if (const auto whole =
            parseInteger<uint64_t>(digits.substr(base == 16 || base == 2 ? 2 : 0), base)) {
      const std::string_view suffix = text.substr(digits.size());
      const bool saysUnsigned = suffix.find_first_of("uU") != std::string_view::npos;
      const bool isLong = suffix.find_first_of("lL") != std::string_view::npos ||
                          *whole > (saysUnsigned || base != 10 ? UINT32_MAX : INT32_MAX);
      const bool isUnsigned = saysUnsigned || *whole > (isLong ? INT64_MAX : INT32_MAX);
      return makeValue(types_.number(isUnsigned ? Kind::Unsigned : Kind::Signed, isLong ? 8 : 4),
                       *whole);
    }
    const bool isSingle = text.ends_with('f');
    const char* end = std::to_address(text.end()) - (isSingle ? 1 : 0);
    double number = 0;
    const auto [stop, error] = std::from_chars(std::to_address(text.begin()), end, number);
    if (error != std::errc() || stop != end) fail("'{}' is not a number", text);
    return makeFloat(types_.number(Kind::Float, isSingle ? 4 : 8), number);
  }

  const DebugType& typeNamed(std::string_view text) {
    if (text.ends_with('*')) return types_.pointerTo(typeNamed(text.substr(0, text.size() - 1)));
    const DebugType* type = types_.find(text);
    if (type == nullptr) fail("there is no type '{}'", text);
    return *type;
  }

  Value convert(const Value& value, const DebugType& to) const {
    if (!isScalar(to)) fail("nothing can be cast to {}; cast a pointer instead", to.name);
    if (to.kind == Kind::Bool) return makeValue(to, scene_.numberOf(value) != 0 ? 1 : 0);
    if (isFloat(to)) return makeFloat(to, scene_.numberOf(value));
    if (!isFloat(*value.type)) return makeValue(to, scene_.bitsOf(value));
    const double number = scene_.numberOf(value);
    if (!(std::abs(number) < 0x1p63)) fail("{} does not fit into {}", number, to.name);
    return makeValue(to, static_cast<int64_t>(number));
  }

  Value call(const std::string& function, const Value& argument) {
    if (function == "isnan") return truth(std::isnan(scene_.numberOf(argument)));
    if (function == "isinf") return truth(std::isinf(scene_.numberOf(argument)));
    if (!isAmong(function, "abs fabs fabsf"))
      fail("'{}' cannot be called; only isnan, isinf and abs can", function);
    return scene_.numberOf(argument) < 0 ? unary("-", argument) : argument;
  }

  Value member(Value whole, const std::string& text) const {
    if (whole.type->kind == Kind::Pointer) whole = scene_.elementOf(whole, 0);
    const std::optional<Value> found = scene_.findMember(whole, text);
    if (!found) fail("{} has no member '{}'", whole.type->name, text);
    return *found;
  }

  Value unary(std::string_view sign, const Value& value) {
    if (sign == "sizeof") return makeValue(types_.number(Kind::Unsigned, 8), value.type->bytes);
    if (sign == "*") return scene_.elementOf(value, 0);
    if (sign == "!") return truth(scene_.numberOf(value) == 0);
    if (sign == "&") {
      if (!value.address) fail("that value is not in memory");
      return makeValue(types_.pointerTo(*value.type), *value.address);
    }
    const Value factor = makeValue(types_.number(Kind::Signed, 4), sign == "+" ? 1 : -1);
    return binary(sign == "~" ? "^" : "*", value, factor);
  }

  /// C's usual arithmetic conversions.
  const DebugType& commonType(const DebugType& a, const DebugType& b) {
    if (isFloat(a) || isFloat(b)) {
      const bool isDouble = (isFloat(a) && a.bytes == 8) || (isFloat(b) && b.bytes == 8);
      return types_.number(Kind::Float, isDouble ? 8 : 4);
    }
    const auto bytesOf = [](const DebugType& type) {
      return type.kind == Kind::Array || type.bytes > 4 ? 8U : 4U;
    };
    const unsigned bytes = std::max(bytesOf(a), bytesOf(b));
    const auto decides = [&](const DebugType& type) {
      return type.kind != Kind::Signed && type.bytes >= bytes;
    };
    return types_.number(decides(a) || decides(b) ? Kind::Unsigned : Kind::Signed, bytes);
  }

  Value onPointer(std::string_view sign, const Value& pointer, const Value& other) {
    const DebugType& element = types_[pointer.type->element];
    const auto step = static_cast<int64_t>(std::max<uint64_t>(element.bytes, 1));
    if (isPointer(other))
      return makeValue(types_.number(Kind::Signed, 8),
                       static_cast<int64_t>(scene_.bitsOf(pointer) - scene_.bitsOf(other)) / step);
    return makeValue(
        types_.pointerTo(element),
        compute(sign, scene_.bitsOf(pointer), static_cast<uint64_t>(integer(other)) * step, false));
  }

  Value onFloats(std::string_view sign, double a, double b, const DebugType& type) {
    if (const std::optional<bool> answer = compare(sign, a, b)) return truth(*answer);
    if (sign == "+" || sign == "-") return makeFloat(type, sign == "+" ? a + b : a - b);
    if (sign == "*" || sign == "/") return makeFloat(type, sign == "*" ? a * b : a / b);
    fail("{} needs whole numbers", sign);
  }

  Value binary(std::string_view sign, const Value& left, const Value& right) {
    if (sign == "@") {
      if (!left.address || integer(right) <= 0)
        fail("@ takes an element and a count, as in x[0]@8");
      return {&types_.arrayOf(*left.type, integer(right)), left.address};
    }
    if (isPointer(left) && (sign == "-" || (sign == "+" && !isPointer(right))))
      return onPointer(sign, left, right);
    if (isPointer(right) && sign == "+" && !isPointer(left)) return onPointer(sign, right, left);
    const bool shifts = sign == "<<" || sign == ">>";
    const DebugType& type = commonType(*left.type, shifts ? *left.type : *right.type);
    const Value first = convert(left, type);
    const Value second = convert(right, type);
    if (isFloat(type)) return onFloats(sign, scene_.numberOf(first), scene_.numberOf(second), type);
    const uint64_t a = scene_.bitsOf(first);
    const uint64_t b = scene_.bitsOf(second);
    const bool isSigned = type.kind == Kind::Signed;
    const auto answer =
        isSigned ? compare<int64_t>(sign, static_cast<int64_t>(a), static_cast<int64_t>(b))
                 : compare(sign, a, b);
    return answer ? truth(*answer) : makeValue(type, compute(sign, a, b, isSigned));
  }

  const Scene& scene_;
  Types& types_;
};

}  // namespace

Value evaluate(const Scene& scene, const Expression& expression) {
  return Evaluator(scene).of(expression);
}

bool isTrue(const Scene& scene, const Expression& condition) {
  return Evaluator(scene).holds(condition);
}

}  // namespace lockstep::debug
