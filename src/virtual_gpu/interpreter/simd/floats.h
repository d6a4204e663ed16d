// The host rounds to nearest here. Arithmetic in the other modes is left to the slow path.
#pragma once

#include <limits>

#include "virtual_gpu/interpreter/simd/elementwise.h"

namespace lockstep::interpreter {
namespace {

constexpr auto kRound = [](auto a, ir::Rounding rounding) {
  switch (rounding) {
    case ir::Rounding::NearestEven:
      return __builtin_elementwise_roundeven(a);
    case ir::Rounding::TowardZero:
      return __builtin_elementwise_trunc(a);
    case ir::Rounding::Down:
      return __builtin_elementwise_floor(a);
    case ir::Rounding::Up:
      return __builtin_elementwise_ceil(a);
  }
};

/// Numbers that compare equal differ at most in the sign of a zero.
template <class Bits, bool kLeast>
constexpr auto kExtreme = []<class V>(V a, V b) {
  const auto x = reinterpret<Bits>(a);
  const auto y = reinterpret<Bits>(b);
  const V tie = reinterpret<ElementOf<V>>(kLeast ? x | y : x & y);
  const auto wins = (kLeast ? a < b : a > b) | isNan(b);
  return a == b ? tie : wins ? a : b;
};

template <class F, class Bits>
Handler chooseFloat(ir::Opcode opcode, ir::Rounding rounding, ir::Shape shape) {
  using enum ir::Opcode;
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  constexpr auto kFma = [](auto a, auto b, auto c) { return __builtin_elementwise_fma(a, b, c); };
  if (opcode <= FSqrt && rounding != ir::Rounding::NearestEven) return nullptr;
  switch (opcode) {
      // clang-format off
    case FAdd: return ofShape<[](auto a, auto b) { return a + b; }, F, F>(shape);
    case FSub: return ofShape<[](auto a, auto b) { return a - b; }, F, F>(shape);
    case FMul: return ofShape<[](auto a, auto b) { return a * b; }, F, F>(shape);
    case FFma: return ofShape<kFma, F, F, F>(shape);
    case FDiv: return ofShape<[](auto a, auto b) { return a / b; }, F, F>(shape);
    case FSqrt: return ofShape<[](auto a) { return __builtin_elementwise_sqrt(a); }, F>(shape);
    case FRound: return ofShape<kRound, F, ir::Rounding>(shape);
    case FMin: return ofShape<kExtreme<Bits, true>, F, F>(shape);
    case FMax: return ofShape<kExtreme<Bits, false>, F, F>(shape);
    case FNeg: return ofShape<[](auto a) { return a ^ kSign; }, Bits>(shape);
    case FAbs: return ofShape<[](auto a) { return a & ~kSign; }, Bits>(shape);
    case FEq: return ofShape<[](auto a, auto b) { return maskOf(a == b); }, F, F>(shape);
    case FLt: return ofShape<[](auto a, auto b) { return maskOf(a < b); }, F, F>(shape);
    case FLe: return ofShape<[](auto a, auto b) { return maskOf(a <= b); }, F, F>(shape);
    default: return ofShape<[](auto a, auto b) { return maskOf(isNan(a) | isNan(b)); }, F, F>(shape);
      // clang-format on
  }
}

template <class Integer>
constexpr auto kToInteger = []<class V>(V a, ir::Rounding rounding) {
  using F = ElementOf<V>;
  using Result = Vector<Integer, kLanesOf<V>>;
  constexpr Integer kMin = std::numeric_limits<Integer>::min();
  constexpr Integer kMax = std::numeric_limits<Integer>::max();
  constexpr F kPastMax = 2 * static_cast<F>((kMax >> 1) + 1);
  const V whole = kRound(a, rounding);
  const V fitting = whole < F{kMin} ? V(F{kMin}) : whole < kPastMax ? whole : V(0);
  return choose(whole >= kPastMax, Result(kMax), convert<Integer>(fitting));
};

template <class To>
constexpr auto kConvert = [](auto a) { return convert<To>(a); };

constexpr auto kToBf16 = []<class V>(V bits, ir::CanonicalNans nans) {
  return (bits & 0x7fffffff) > 0x7f800000 ? V(nans.bf16) : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
};

Handler chooseNarrowConversion(const ir::PureOperation& operation, ir::Shape shape) {
  using enum ir::Number;
  const bool narrows = operation.from == F32 && operation.rounding == ir::Rounding::NearestEven;
  if (narrows && operation.to == BF16) return ofShape<kToBf16, uint32_t, ir::CanonicalNans>(shape);
  if (operation.from == BF16 && operation.to == F32) {
    return ofShape<[](auto bits) { return reinterpret<float>(bits << 16); }, uint32_t>(shape);
  }
#ifdef __F16C__
  constexpr auto kToF16 = [](auto a, ir::CanonicalNans nans) {
    const auto bits = convert<uint32_t>(reinterpret<uint16_t>(convert<_Float16>(a)));
    return isNan(a) ? decltype(bits)(nans.f16) : bits;
  };
  constexpr auto kFromF16 = [](auto bits) {
    return convert<float>(reinterpret<_Float16>(convert<uint16_t>(bits)));
  };
  if (narrows && operation.to == F16) return ofShape<kToF16, float, ir::CanonicalNans>(shape);
  if (operation.from == F16 && operation.to == F32) return ofShape<kFromF16, uint32_t>(shape);
#endif
  return nullptr;
}

/// `F` is one side of the conversion, and `other` the other.
template <class F>
Handler chooseConversionOf(ir::Number other, bool toFloat, ir::Rounding rounding, ir::Shape shape) {
  const auto with = [&]<class T>(T) -> Handler {
    if (toFloat) {
      const bool exact = sizeof(F) > sizeof(T);
      return exact || rounding == ir::Rounding::NearestEven ? ofShape<kConvert<F>, T>(shape)
                                                            : nullptr;
    }
    if constexpr (std::is_integral_v<T>) return ofShape<kToInteger<T>, F, ir::Rounding>(shape);
    return nullptr;
  };
  switch (other) {
      // clang-format off
    case ir::Number::S32: return with(int32_t{});
    case ir::Number::U32: return with(uint32_t{});
    case ir::Number::S64: return with(int64_t{});
    case ir::Number::U64: return with(uint64_t{});
    case ir::Number::F32: return with(float{});
    default: return with(double{});
      // clang-format on
  }
}

Handler chooseConversion(const ir::PureOperation& operation, ir::Shape shape) {
  using enum ir::Number;
  const auto isNarrow = [](ir::Number number) { return number == F16 || number == BF16; };
  if (isNarrow(operation.from) || isNarrow(operation.to)) {
    return chooseNarrowConversion(operation, shape);
  }
  const bool toFloat = ir::isFloat(operation.to);
  const ir::Number other = toFloat ? operation.from : operation.to;
  return (toFloat ? operation.to : operation.from) == F32
             ? chooseConversionOf<float>(other, toFloat, operation.rounding, shape)
             : chooseConversionOf<double>(other, toFloat, operation.rounding, shape);
}

}  // namespace
}  // namespace lockstep::interpreter
