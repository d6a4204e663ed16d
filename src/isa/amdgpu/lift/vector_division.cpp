// The three instructions around the Newton-Raphson steps of a division. The manual's pseudocode for
// them does not divide correctly; docs/rdna3.md lists where this departs from it.
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

struct Limits {
  int scale;          ///< Operands are scaled by two to this, or to its negative.
  int hugeQuotient;   ///< From this difference of exponents on, the quotient might overflow.
  int tinyNumerator;  ///< Up to this exponent, a remainder might be inexact.
};

Limits limitsOf(Value value) {
  return value.type == Type::B32 ? Limits{64, 96, 24} : Limits{128, 768, 53};
}

Value exponentDifference(Wave& w, Value numerator, Value denominator) {
  const Value first = biasedExponent(w, numerator);
  return w.sub(first, biasedExponent(w, denominator));
}

/// Scales the first source, which is the denominator (second) or the numerator (third). The mask
/// tells where the two are scaled differently, so that v_div_fmas must scale the quotient back.
Value divScale(Wave& w, const Operands& v) {
  const Type type = v.a.type;
  const Limits limits = limitsOf(v.a);
  const FloatLayout layout = layoutOf(v.a);
  const Value denominator = magnitude(w, v.b);
  const Value numerator = magnitude(w, v.c);
  const Value one = w.real(type, 1);
  const Value up = powerOfTwo(w, type, limits.scale);
  const Value down = powerOfTwo(w, type, -limits.scale);
  const Value reciprocalOfLeast = powerOfTwo(w, type, layout.bias() - 1);

  const Value zero = w.eq(w.binary(MinU, numerator, denominator), 0);
  const Value huge = w.leS(w.b32(limits.hugeQuotient), exponentDifference(w, v.c, v.b));
  const Value tiny = w.binary(FLe, w.binary(FMul, numerator, reciprocalOfLeast), denominator);
  const Value largeDenominator = w.binary(FLt, reciprocalOfLeast, denominator);
  const Value denormal = w.ltU(denominator, layout.leastNormal());
  const Value small =
      w.bitOr(denormal, w.ltU(numerator, layout.leastNormal() * (limits.tinyNumerator + 1)));
  const Value common = w.select(largeDenominator, down, w.select(small, up, one));

  const auto forDenominator = [&] {
    return w.select(huge, up, w.select(tiny, w.binary(MinU, common, one), common));
  };
  const auto forNumerator = [&] {
    return w.select(huge, one, w.select(tiny, w.select(largeDenominator, one, up), common));
  };
  const auto isSource = [&](unsigned index) {
    const auto& sources = v.fields.sources;
    return sources[0].code == sources[index].code && sources[0].negate == sources[index].negate;
  };
  Value factor = isSource(1) ? forDenominator() : forNumerator();
  if (!isSource(1) && !isSource(2)) {
    const Value isDenominator = w.binary(FEq, v.a, v.b);
    factor = w.select(isDenominator, forDenominator(), factor);
  }
  writeResult(w, kMask, v.fields, w.bitOr(w.bitOr(huge, tiny), zero));
  return w.binary(FMul, v.a, w.select(zero, layout.sign() - 1, factor));
}

Value isFlagged(Wave& w, const Operands&) { return w.laneBit(w.readMask(kVcc)); }

Value plainFma(Wave& w, const Operands& v) {
  return arithmetic(w, v.row.result, FFma, {v.a, v.b, v.c});
}

/// Scaling `sum` down to a denormal rounds it again, which errs only if the first rounding landed
/// on a tie. What that rounding dropped then breaks the tie.
Value scaleDownToNearest(Wave& w, const Operands& v, Value sum) {
  const Type type = sum.type;
  const int scale = limitsOf(sum).scale;
  const FloatLayout layout = layoutOf(sum);
  const Value down = powerOfTwo(w, type, -scale);
  const Value scaled = w.binary(FMul, sum, down);
  const Value lost = w.binary(FSub, sum, w.binary(FMul, scaled, powerOfTwo(w, type, scale)));
  const Value dropped = w.pure(FFma, {v.a, v.b, w.binary(FSub, v.c, sum)});
  const int tieExponent = scale - layout.bias() - static_cast<int>(layout.fractionBits);
  const Value size = magnitude(w, lost);
  const Value tie = w.binary(FEq, size, powerOfTwo(w, type, tieExponent));
  const Value direction = w.bitXor(dropped, w.bitAnd(lost, layout.sign()));
  const Value wrongWay = w.bitAnd(tie, w.binary(FLt, w.constant(type, 0), direction));
  return w.select(wrongWay, w.binary(FMul, w.binary(FAdd, sum, lost), down), scaled);
}

Value scaledFma(Wave& w, const Operands& v) {
  const Type type = v.a.type;
  const int scale = limitsOf(v.a).scale;
  const Value flagged = isFlagged(w, v);
  const Value size = magnitude(w, v.c);
  const Value wasHuge = w.binary(FLe, w.real(type, 2), size);
  return rounded(w, v.row.result, [&](Rounding mode) {
    const Value sum = w.pure(FFma, {v.a, v.b, v.c}, mode);
    const Value raised = w.pure(FMul, {sum, powerOfTwo(w, type, scale)}, mode);
    const Value lowered = mode == Rounding::NearestEven
                              ? scaleDownToNearest(w, v, sum)
                              : w.pure(FMul, {sum, powerOfTwo(w, type, -scale)}, mode);
    return w.select(flagged, w.select(wasHuge, raised, lowered), sum);
  });
}

/// The Newton-Raphson steps turn an overflow into a NaN.
Value quotientSize(Wave& w, const Operands& v) {
  return w.binary(MinU, magnitude(w, v.a), layoutOf(v.a).infinity());
}

Value withQuotientSign(Wave& w, const Operands& v, Value size) {
  return w.bitOr(size, w.bitAnd(w.bitXor(v.b, v.c), layoutOf(size).sign()));
}

/// The sources are the quotient, the denominator and the numerator.
Value divFixup(Wave& w, const Operands& v) {
  const FloatLayout layout = layoutOf(v.a);
  const Value infinity = w.constant(v.a.type, layout.infinity());
  const Value denominator = magnitude(w, v.b);
  const Value numerator = magnitude(w, v.c);
  const Value byZero = w.eq(denominator, 0);
  const Value byInfinity = w.eq(denominator, infinity);
  const Value infinite = w.bitOr(byZero, w.eq(numerator, infinity));
  const Value zero = w.bitOr(byInfinity, w.eq(numerator, 0));
  const int underflow = -layout.bias() - static_cast<int>(layout.fractionBits);
  const Value vanishes = w.bitOr(zero, w.ltS(exponentDifference(w, v.c, v.b), underflow));

  const Value size = w.select(infinite, infinity, w.select(vanishes, 0, quotientSize(w, v)));
  const Value result = withQuotientSign(w, v, size);
  const Value unordered = w.binary(FUnordered, v.b, v.c);
  const Value invalid = w.bitOr(unordered, w.bitAnd(infinite, zero));
  return w.select(invalid, layout.sign() | layout.infinity() | layout.leastNormal() / 2, result);
}

/// Whether the denominator or the numerator is so far from 1 that scaling or a special case might
/// apply.
Value isExtreme(Wave& w, const Operands& v) {
  const FloatLayout layout = layoutOf(v.a);
  const uint64_t reach = limitsOf(v.a).hugeQuotient / 2 - 1;
  const auto distance = [&](Value value) {
    return w.sub(magnitude(w, value), (layout.bias() - reach) * layout.leastNormal());
  };
  const Value first = distance(v.b);
  const Value further = w.binary(MaxU, first, distance(v.c));
  return w.ltU(w.constant(v.a.type, 2 * reach * layout.leastNormal()), further);
}

Value unscaled(Wave& w, const Operands& v) {
  w.write(v.fields.maskDestination, w.constant(w.maskType(), 0));
  return v.a;
}

Value signedQuotient(Wave& w, const Operands& v) {
  return withQuotientSign(w, v, quotientSize(w, v));
}

constexpr std::array kThreeF32{kF32, kF32, kF32};
constexpr std::array kThreeF64{kF64, kF64, kF64};

constexpr VectorRow kRows[] = {
    {"v_div_scale_f32", kF32Bits, kThreeF32, divScale, Form::CarryOut, isExtreme, unscaled},
    {"v_div_scale_f64", kF64Bits, kThreeF64, divScale, Form::CarryOut, isExtreme, unscaled},
    {"v_div_fmas_f32",
     kF32,
     {kF32Bits, kF32Bits, kF32Bits},
     scaledFma,
     Form::Plain,
     isFlagged,
     plainFma},
    {"v_div_fmas_f64",
     kF64,
     {kF64Bits, kF64Bits, kF64Bits},
     scaledFma,
     Form::Plain,
     isFlagged,
     plainFma},
    {"v_div_fixup_f16", kF16, {kF16, kF16, kF16}, divFixup},
    {"v_div_fixup_f32", kF32, kThreeF32, divFixup, Form::Plain, isExtreme, signedQuotient},
    {"v_div_fixup_f64", kF64, kThreeF64, divFixup, Form::Plain, isExtreme, signedQuotient},
};

}  // namespace

std::span<const VectorRow> divisionRows() { return kRows; }

}  // namespace lockstep::amdgpu
