// Floating-point vector arithmetic. A binary16 arrives as a binary32, which is wide enough for one
// operation not to be rounded twice, except a fused multiply-add.
#include <cmath>

#include "ir/expansions.h"
#include "isa/amdgpu/lift/floats.h"
#include "isa/amdgpu/lift/vector_operation.h"

namespace lockstep::amdgpu {
namespace {

using enum Opcode;

template <Opcode Operation>
Value basic(Wave& w, const Operands& v) {
  return arithmetic(w, v.row.result, Operation, {v.a, v.b});
}

Value subrev(Wave& w, const Operands& v) { return arithmetic(w, v.row.result, FSub, {v.b, v.a}); }

Value fma(Wave& w, const Operands& v) {
  const auto wide = [&](Value value) {
    return v.row.result == kF16 ? w.convert(value, Number::F32, Number::F64) : value;
  };
  return arithmetic(w, v.row.result, FFma, {wide(v.a), wide(v.b), wide(v.c)});
}

/// The product is rounded first.
Value madHalves(Wave& w, const Operands& v) {
  const Value product = finishFloat(w, kF16, basic<FMul>(w, v), /*clamp=*/false, /*outputScale=*/0);
  return arithmetic(w, kF16, FAdd, {w.convert(product, Number::F16, Number::F32), v.c});
}

/// Unlike FMin and FMax, it passes a NaN on.
Value extremeOrNan(Wave& w, Opcode extreme, Value a, Value b) {
  const Value sum = w.binary(FAdd, a, b), chosen = w.binary(extreme, a, b);
  return w.select(w.binary(FUnordered, a, b), sum, chosen);
}

template <Opcode First, Opcode Second = First>
Value strict(Wave& w, const Operands& v) {
  const Value first = extremeOrNan(w, First, v.a, v.b);
  return v.row.sources[2] == kNone ? first : extremeOrNan(w, Second, first, v.c);
}

Value hasZeroFactor(Wave& w, const Operands& v) {
  const Value first = isZero(w, v.a);
  return w.bitOr(first, isZero(w, v.b));
}

Value mulDx9Zero(Wave& w, const Operands& v) {
  const Value product = basic<FMul>(w, v);
  return w.select(hasZeroFactor(w, v), 0, product);
}

Value fmaDx9Zero(Wave& w, const Operands& v) {
  const Value result = fma(w, v);
  return w.select(hasZeroFactor(w, v), v.c, result);
}

Value mullit(Wave& w, const Operands& v) {
  const Value lowest = w.b32(0xff7fffff);
  const Value usable = w.binary(FLt, lowest, v.b);
  const Value lit = w.bitAnd(usable, w.binary(FLt, w.b32(0), v.c));
  return w.select(lit, mulDx9Zero(w, v), lowest);
}

Value med3(Wave& w, const Operands& v) {
  const Value least = w.binary(FMin, v.a, v.b);
  const Value median = w.binary(FMax, least, w.binary(FMin, w.binary(FMax, v.a, v.b), v.c));
  const Value unordered = w.binary(FUnordered, v.a, v.b);
  const Value anyNan = w.bitOr(unordered, isNan(w, v.c));
  return w.select(anyNan, w.binary(FMin, least, v.c), median);
}

template <Rounding Direction>
Value whole(Wave& w, const Operands& v) {
  return w.pure(FRound, {v.a}, Direction);
}

Value fract(Wave& w, const Operands& v) {
  const Value fraction = arithmetic(w, v.row.result, FSub, {v.a, whole<Rounding::Down>(w, v)});
  const int precision = static_cast<int>(layoutOf(v.row.result.bits).fractionBits) + 1;
  const Value limit = w.real(v.a.type, 1 - std::ldexp(1.0, -precision));
  return w.select(w.binary(FLt, limit, fraction), limit, fraction);
}

Value ldexp(Wave& w, const Operands& v) {
  return rounded(w, v.row.result,
                 [&](Rounding mode) { return scaleByPowerOfTwo(w, v.a, v.b, mode); });
}

Value isFarExponent(Wave& w, const Operands& v) {
  const int reach = layoutOf(v.a).bias() - 1;
  const Value shifted = w.add(v.b, reach);
  return w.ltU(w.b32(2 * reach), shifted);
}

Value ldexpNear(Wave& w, const Operands& v) {
  return arithmetic(w, v.row.result, FMul, {v.a, powerOfTwo(w, v.a.type, v.b)});
}

constexpr int kDenormalShift = 64;

struct Normalised {
  Value value;
  Value wasDenormal;
  Value isOrdinary;  ///< Finite, and not zero.
};

Normalised normalise(Wave& w, Value value) {
  const FloatLayout layout = layoutOf(value);
  const Value size = magnitude(w, value);
  const Value denormal = w.ltU(size, layout.leastNormal());
  const Value scaled = w.binary(FMul, value, powerOfTwo(w, value.type, kDenormalShift));
  return {w.select(denormal, scaled, value), denormal,
          w.ltU(w.sub(size, 1), layout.infinity() - 1)};
}

Value frexpMant(Wave& w, const Operands& v) {
  const Normalised x = normalise(w, v.a);
  const Value fraction = w.bitAnd(x.value, ~layoutOf(v.a).infinity());
  return w.select(x.isOrdinary, w.bitOr(fraction, powerOfTwo(w, v.a.type, -1)), v.a);
}

Value frexpExp(Wave& w, const Operands& v) {
  const Normalised x = normalise(w, v.a);
  const int bias = layoutOf(v.a).bias() - 1;
  const Value excess = w.select(x.wasDenormal, w.b32(bias + kDenormalShift), bias);
  return w.select(x.isOrdinary, w.sub(biasedExponent(w, x.value), excess), 0);
}

/// The binary32 approximations flush denormals whatever the mode.
Value flushed(Wave& w, const Operands& v, Value value) {
  return v.row.result == kF32 ? flush(w, kF32, value) : value;
}

Value reciprocal(Wave& w, Value value) { return w.binary(FDiv, w.real(value.type, 1), value); }
Value rcp(Wave& w, const Operands& v) { return flushed(w, v, reciprocal(w, flushed(w, v, v.a))); }
Value sqrt(Wave& w, const Operands& v) { return w.pure(FSqrt, {flushed(w, v, v.a)}); }
Value rsq(Wave& w, const Operands& v) { return reciprocal(w, sqrt(w, v)); }
Value exp(Wave& w, const Operands& v) { return flushed(w, v, ir::approximateExp2(w, v.a)); }
Value log(Wave& w, const Operands& v) { return ir::approximateLog2(w, flushed(w, v, v.a)); }
Value sin(Wave& w, const Operands& v) { return ir::approximateSinTurns(w, v.a); }
Value cos(Wave& w, const Operands& v) { return ir::approximateCosTurns(w, v.a); }

/// The first 1201 bits of 2 / pi.
constexpr uint64_t kTwoOverPi[] = {
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000,
};

Value trigPreop(Wave& w, const Operands& v) {
  const Value exponent = biasedExponent(w, v.a);
  const Value skipped = w.binary(MaxS, w.sub(exponent, 1077), 0);
  const Value shift = w.add(w.mul(field(w, v.b, 0, 5), 53), skipped);
  const Value index = w.shrU(shift, 6);
  Value high = w.b64(0);
  Value low = high;
  for (size_t word = 0; word < std::size(kTwoOverPi); ++word) {
    const Value chosen = w.eq(index, word);
    high = w.select(chosen, kTwoOverPi[word], high);
    if (word + 1 < std::size(kTwoOverPi)) low = w.select(chosen, kTwoOverPi[word + 1], low);
  }
  const Value complement = w.bitNot(shift);
  const Value tail = w.shrU(w.shrU(low, 1), complement);
  const Value segment = w.shrU(w.bitOr(w.shl(high, shift), tail), 64 - 53);
  const Value scale = w.sub(w.select(w.ltU(exponent, 1968), w.b32(-53), 128 - 53), shift);
  return scaleByPowerOfTwo(w, w.convert(segment, Number::U64, Number::F64), scale,
                           Rounding::TowardZero);
}

constexpr std::array kThreeF16{kF16, kF16, kF16};
constexpr std::array kThreeF32{kF32, kF32, kF32};

constexpr VectorRow kRows[] = {
    {"v_add_f16", kF16, {kF16, kF16}, basic<FAdd>},
    {"v_add_f32", kF32, {kF32, kF32}, basic<FAdd>},
    {"v_add_f64", kF64, {kF64, kF64}, basic<FAdd>},
    {"v_sub_f16", kF16, {kF16, kF16}, basic<FSub>},
    {"v_sub_f32", kF32, {kF32, kF32}, basic<FSub>},
    {"v_subrev_f16", kF16, {kF16, kF16}, subrev},
    {"v_subrev_f32", kF32, {kF32, kF32}, subrev},
    {"v_mul_f16", kF16, {kF16, kF16}, basic<FMul>},
    {"v_mul_f32", kF32, {kF32, kF32}, basic<FMul>},
    {"v_mul_f64", kF64, {kF64, kF64}, basic<FMul>},
    {"v_fma_f16", kF16, kThreeF16, fma},
    {"v_fma_f32", kF32, kThreeF32, fma},
    {"v_fma_f64", kF64, {kF64, kF64, kF64}, fma},
    {"v_fmac_f16", kF16, kThreeF16, fma, Form::Accumulate},
    {"v_fmac_f32", kF32, kThreeF32, fma, Form::Accumulate},
    {"v_fmac_f64", kF64, {kF64, kF64, kF64}, fma, Form::Accumulate},
    {"v_mad_f16", kF16, kThreeF16, madHalves},
    {"v_mac_f16", kF16, kThreeF16, madHalves, Form::Accumulate},
    {"v_madmk_f16", kF16, kThreeF16, madHalves, Form::MultiplyLiteral},
    {"v_madak_f16", kF16, kThreeF16, madHalves, Form::AddLiteral},
    {"v_fmamk_f16", kF16, kThreeF16, fma, Form::MultiplyLiteral},
    {"v_fmamk_f32", kF32, kThreeF32, fma, Form::MultiplyLiteral},
    {"v_fmaak_f16", kF16, kThreeF16, fma, Form::AddLiteral},
    {"v_fmaak_f32", kF32, kThreeF32, fma, Form::AddLiteral},
    {"v_mul_dx9_zero_f32", kF32, {kF32, kF32}, mulDx9Zero},
    {"v_fma_dx9_zero_f32", kF32, kThreeF32, fmaDx9Zero},
    {"v_fmac_dx9_zero_f32", kF32, kThreeF32, fmaDx9Zero, Form::Accumulate},
    {"v_mullit_f32", kF32, kThreeF32, mullit},

    // The output denormal mode does not apply to a choice among the inputs.
    {"v_min_f16", kF16Bits, {kF16, kF16}, binary<FMin>},
    {"v_min_f32", kF32Bits, {kF32, kF32}, binary<FMin>},
    {"v_min_f64", kF64Bits, {kF64, kF64}, binary<FMin>},
    {"v_max_f16", kF16Bits, {kF16, kF16}, binary<FMax>},
    {"v_max_f32", kF32Bits, {kF32, kF32}, binary<FMax>},
    {"v_max_f64", kF64Bits, {kF64, kF64}, binary<FMax>},
    {"v_min3_f16", kF16Bits, kThreeF16, chained<FMin, FMin>},
    {"v_min3_f32", kF32Bits, kThreeF32, chained<FMin, FMin>},
    {"v_max3_f16", kF16Bits, kThreeF16, chained<FMax, FMax>},
    {"v_max3_f32", kF32Bits, kThreeF32, chained<FMax, FMax>},
    {"v_med3_f16", kF16Bits, kThreeF16, med3},
    {"v_med3_f32", kF32Bits, kThreeF32, med3},
    {"v_maxmin_f16", kF16Bits, kThreeF16, chained<FMax, FMin>},
    {"v_maxmin_f32", kF32Bits, kThreeF32, chained<FMax, FMin>},
    {"v_minmax_f16", kF16Bits, kThreeF16, chained<FMin, FMax>},
    {"v_minmax_f32", kF32Bits, kThreeF32, chained<FMin, FMax>},
    {"v_minimum_f16", kF16Bits, {kF16, kF16}, strict<FMin>},
    {"v_minimum_f32", kF32Bits, {kF32, kF32}, strict<FMin>},
    {"v_minimum_f64", kF64Bits, {kF64, kF64}, strict<FMin>},
    {"v_minimum3_f16", kF16Bits, kThreeF16, strict<FMin>},
    {"v_minimum3_f32", kF32Bits, kThreeF32, strict<FMin>},
    {"v_maximum_f16", kF16Bits, {kF16, kF16}, strict<FMax>},
    {"v_maximum_f32", kF32Bits, {kF32, kF32}, strict<FMax>},
    {"v_maximum_f64", kF64Bits, {kF64, kF64}, strict<FMax>},
    {"v_maximum3_f16", kF16Bits, kThreeF16, strict<FMax>},
    {"v_maximum3_f32", kF32Bits, kThreeF32, strict<FMax>},
    {"v_minimummaximum_f16", kF16Bits, kThreeF16, strict<FMin, FMax>},
    {"v_minimummaximum_f32", kF32Bits, kThreeF32, strict<FMin, FMax>},
    {"v_maximumminimum_f16", kF16Bits, kThreeF16, strict<FMax, FMin>},
    {"v_maximumminimum_f32", kF32Bits, kThreeF32, strict<FMax, FMin>},

    {"v_trunc_f16", kF16, {kF16}, whole<Rounding::TowardZero>},
    {"v_trunc_f32", kF32, {kF32}, whole<Rounding::TowardZero>},
    {"v_trunc_f64", kF64, {kF64}, whole<Rounding::TowardZero>},
    {"v_ceil_f16", kF16, {kF16}, whole<Rounding::Up>},
    {"v_ceil_f32", kF32, {kF32}, whole<Rounding::Up>},
    {"v_ceil_f64", kF64, {kF64}, whole<Rounding::Up>},
    {"v_floor_f16", kF16, {kF16}, whole<Rounding::Down>},
    {"v_floor_f32", kF32, {kF32}, whole<Rounding::Down>},
    {"v_floor_f64", kF64, {kF64}, whole<Rounding::Down>},
    {"v_rndne_f16", kF16, {kF16}, whole<Rounding::NearestEven>},
    {"v_rndne_f32", kF32, {kF32}, whole<Rounding::NearestEven>},
    {"v_rndne_f64", kF64, {kF64}, whole<Rounding::NearestEven>},
    {"v_fract_f16", kF16, {kF16}, fract},
    {"v_fract_f32", kF32, {kF32}, fract},
    {"v_fract_f64", kF64, {kF64}, fract},

    {"v_ldexp_f16", kF16, {kF16, kI16}, ldexp},
    {"v_ldexp_f32", kF32, {kF32, kI32}, ldexp, Form::Plain, isFarExponent, ldexpNear},
    {"v_ldexp_f64", kF64, {kF64, kI32}, ldexp, Form::Plain, isFarExponent, ldexpNear},
    {"v_frexp_mant_f16", kF16, {kF16}, frexpMant},
    {"v_frexp_mant_f32", kF32, {kF32}, frexpMant},
    {"v_frexp_mant_f64", kF64, {kF64}, frexpMant},
    {"v_frexp_exp_i16_f16", kI16, {kF16}, frexpExp},
    {"v_frexp_exp_i32_f32", kI32, {kF32}, frexpExp},
    {"v_frexp_exp_i32_f64", kI32, {kF64}, frexpExp},

    {"v_rcp_f16", kF16, {kF16}, rcp},
    {"v_rcp_f32", kF32, {kF32}, rcp},
    {"v_rcp_iflag_f32", kF32, {kF32}, rcp},
    {"v_rcp_f64", kF64, {kF64}, rcp},
    {"v_sqrt_f16", kF16, {kF16}, sqrt},
    {"v_sqrt_f32", kF32, {kF32}, sqrt},
    {"v_sqrt_f64", kF64, {kF64}, sqrt},
    {"v_rsq_f16", kF16, {kF16}, rsq},
    {"v_rsq_f32", kF32, {kF32}, rsq},
    {"v_rsq_f64", kF64, {kF64}, rsq},
    {"v_exp_f16", kF16, {kF16}, exp},
    {"v_exp_f32", kF32, {kF32}, exp},
    {"v_log_f16", kF16, {kF16}, log},
    {"v_log_f32", kF32, {kF32}, log},
    {"v_sin_f16", kF16, {kF16}, sin},
    {"v_sin_f32", kF32, {kF32}, sin},
    {"v_cos_f16", kF16, {kF16}, cos},
    {"v_cos_f32", kF32, {kF32}, cos},
    {"v_trig_preop_f64", kF64, {kF64, kU32}, trigPreop},
};

}  // namespace

std::span<const VectorRow> floatRows() { return kRows; }

}  // namespace lockstep::amdgpu
