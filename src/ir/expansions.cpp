#include "ir/expansions.h"

#include <array>
#include <bit>
#include <limits>
#include <numbers>

namespace lockstep::ir {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

uint64_t exponentMask(Number format) {
  switch (format) {
    case Number::F16:
      return 0x7c00;
    case Number::BF16:
      return 0x7f80;
    case Number::F32:
      return 0x7f800000;
    default:
      return 0x7ff0000000000000;
  }
}

Value plus(Builder& builder, Value a, Value b) { return builder.pure(Opcode::FAdd, {a, b}); }
Value minus(Builder& builder, Value a, Value b) { return builder.pure(Opcode::FSub, {a, b}); }
Value times(Builder& builder, Value a, Value b) { return builder.pure(Opcode::FMul, {a, b}); }
Value less(Builder& builder, Value a, Value b) { return builder.pure(Opcode::FLt, {a, b}); }
Value magnitude(Builder& builder, Value a) { return builder.pure(Opcode::FAbs, {a}); }

/// Horner's rule, with the constant term first.
Value polynomial(Builder& builder, Value x, std::span<const double> coefficients) {
  Value sum = builder.real(x.type, coefficients.back());
  for (size_t term = coefficients.size() - 1; term-- > 0;) {
    sum = builder.pure(Opcode::FFma, {sum, x, builder.real(x.type, coefficients[term])});
  }
  return sum;
}

/// a + b, with the last bit set if the sum is inexact. Rounding that to a narrower format gives
/// what rounding the exact sum would.
Value sumRoundedToOdd(Builder& builder, Value a, Value b) {
  const Value sum = plus(builder, a, b);
  const Value bPart = minus(builder, sum, a);
  const Value aError = minus(builder, a, minus(builder, sum, bPart));
  const Value error = plus(builder, aError, minus(builder, b, bPart));
  const Value inexact = less(builder, builder.real(a.type, 0), magnitude(builder, error));
  const Value overshot = builder.shrU(builder.bitXor(sum, error), bitWidth(a.type) - 1);
  return builder.select(inexact, builder.bitOr(builder.sub(sum, overshot), 1), sum);
}

/// What is left of an angle without its whole turns: a binary64 in [-1/2, 1/2].
Value partOfTurn(Builder& builder, Value turns) {
  const Value part = minus(builder, turns, builder.pure(Opcode::FRound, {turns}));
  return builder.convert(part, Number::F32, Number::F64);
}

/// The sine, as a binary32, of a binary64 angle within a quarter turn of zero.
Value sineNearZero(Builder& builder, Value turns) {
  constexpr std::array kSeries{1.0,          -1.0 / 6,        1.0 / 120,       -1.0 / 5040,
                               1.0 / 362880, -1.0 / 39916800, 1.0 / 6227020800};
  const Value x = times(builder, turns, builder.real(Type::B64, 2 * std::numbers::pi));
  const Value sine = times(builder, x, polynomial(builder, times(builder, x, x), kSeries));
  return builder.convert(sine, Number::F64, Number::F32);
}

Value powerOfTwo(Builder& builder, Value exponent) {
  return builder.shl(builder.add(exponent, 127), 23);
}

}  // namespace

Value flushDenormal(Builder& builder, Value value, Number format) {
  const uint64_t exponent = exponentMask(format);
  const Value tiny = builder.eq(builder.bitAnd(value, exponent), 0);
  return builder.select(tiny, builder.bitAnd(value, std::bit_ceil(exponent)), value);
}

Value saturate(Builder& builder, Value value) {
  const Value positive = builder.pure(Opcode::FMax, {value, builder.real(value.type, 0)});
  return builder.pure(Opcode::FMin, {positive, builder.real(value.type, 1)});
}

Value narrowArithmetic(Builder& builder, Opcode opcode, Number format,
                       std::initializer_list<Value> operands, Rounding rounding) {
  // With two operands, binary32 has enough bits for a second rounding to be harmless. A fused
  // product must be exact, which for BF16 takes the range of binary64.
  const Number wide = opcode == Opcode::FFma && format == Number::BF16 ? Number::F64 : Number::F32;
  std::vector<Value> x;
  for (const Value operand : operands) {
    const Value single = builder.convert(operand, format, Number::F32);
    x.push_back(wide == Number::F32 ? single : builder.convert(single, Number::F32, wide));
  }
  Value result;
  if (opcode != Opcode::FFma) {
    result = builder.pure(opcode, {x[0], x[1]}, rounding);
  } else if (rounding != Rounding::NearestEven) {
    result = builder.pure(opcode, {x[0], x[1], x[2]}, rounding);
  } else {
    result = sumRoundedToOdd(builder, times(builder, x[0], x[1]), x[2]);
  }
  return builder.convert(result, wide, format, rounding);
}

Value approximateExp2(Builder& builder, Value x) {
  static constexpr auto kSeries = [] {
    std::array<double, 8> terms{1};
    for (size_t n = 1; n < terms.size(); ++n) terms[n] = terms[n - 1] * std::numbers::ln2 / n;
    return terms;
  }();
  const Value lowest = builder.real(Type::B32, -160);
  const Value highest = builder.real(Type::B32, 130);
  x = builder.select(less(builder, x, lowest), lowest, x);
  x = builder.select(less(builder, highest, x), highest, x);
  const Value whole = builder.pure(Opcode::FRound, {x});
  const Value fraction = polynomial(builder, minus(builder, x, whole), kSeries);
  // Scaling in two steps reaches the denormals and infinity.
  const Value exponent = builder.convert(whole, Number::F32, Number::S32);
  const Value half = builder.shrS(exponent, 1);
  const Value scaled = times(builder, fraction, powerOfTwo(builder, half));
  return times(builder, scaled, powerOfTwo(builder, builder.sub(exponent, half)));
}

Value approximateLog2(Builder& builder, Value x) {
  constexpr double kScale = 2 * std::numbers::log2e;
  constexpr std::array kSeries{kScale, kScale / 3, kScale / 5, kScale / 7, kScale / 9, kScale / 11};
  // x = m * 2^exponent with m within a factor of sqrt(2) of 1, and ln m = 2 atanh((m-1) / (m+1)).
  const Value wide = builder.convert(x, Number::F32, Number::F64);
  const Value exponent =
      builder.shrS(builder.sub(wide, std::bit_cast<uint64_t>(std::numbers::sqrt2 / 2)), 52);
  const Value m = builder.sub(wide, builder.shl(exponent, 52));
  const Value one = builder.real(Type::B64, 1);
  const Value s = builder.pure(Opcode::FDiv, {minus(builder, m, one), plus(builder, m, one)});
  const Value series = polynomial(builder, times(builder, s, s), kSeries);
  const Value whole = builder.convert(builder.truncate(exponent), Number::S32, Number::F64);
  const Value logarithm =
      builder.convert(builder.pure(Opcode::FFma, {s, series, whole}), Number::F64, Number::F32);

  const Value zero = builder.real(Type::B32, 0);
  const Value infinity = builder.real(Type::B32, kInfinity);
  const Value ordinary = builder.bitAnd(less(builder, zero, x), less(builder, x, infinity));
  // The product is infinity for infinity, and the canonical NaN for the rest.
  const Value special = times(builder, builder.select(builder.eq(x, infinity), x, zero), infinity);
  return builder.select(builder.pure(Opcode::FEq, {x, zero}), builder.real(Type::B32, -kInfinity),
                        builder.select(ordinary, logarithm, special));
}

Value approximateSinTurns(Builder& builder, Value turns) {
  const Value part = partOfTurn(builder, turns);
  const Value signedHalf =
      builder.bitOr(builder.bitAnd(part, uint64_t{1} << 63), builder.real(Type::B64, 0.5));
  const Value far = less(builder, builder.real(Type::B64, 0.25), magnitude(builder, part));
  const Value sine =
      sineNearZero(builder, builder.select(far, minus(builder, signedHalf, part), part));
  // The reduction loses the sign of a zero.
  return builder.select(builder.eq(builder.shl(turns, 1), 0), turns, sine);
}

Value approximateCosTurns(Builder& builder, Value turns) {
  const Value part = magnitude(builder, partOfTurn(builder, turns));
  return sineNearZero(builder, minus(builder, builder.real(Type::B64, 0.25), part));
}

}  // namespace lockstep::ir
