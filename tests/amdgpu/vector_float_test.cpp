#include <fmt/core.h>

#include <cfenv>
#include <numbers>

#include "amdgpu/cases.h"
#include "amdgpu/references.h"

namespace lockstep::amdgpu {
namespace {

class VectorFloat : public Cases {};
LOCKSTEP_TEST_ON_EACH_ENGINE(VectorFloat);

double clampUnit(double value) { return value > 0 ? std::min(value, 1.0) : 0.0; }

double floatMedian(double a, double b, double c) {
  if (std::isnan(a) || std::isnan(b) || std::isnan(c)) return least(least(a, b), c);
  return least(greatest(a, b), greatest(least(a, b), c));
}

template <class T>
T fract(T x) {
  const T fraction = x - std::floor(x);
  return fraction == 1 ? std::nextafter(T{1}, T{0}) : fraction;
}

int frexpExponent(double x) { return std::isfinite(x) && x != 0 ? std::ilogb(x) + 1 : 0; }
Expected frexpMantissa(double x) { return f64(std::ldexp(x, -frexpExponent(x))); }

TEST_P(VectorFloat, Arithmetic) {
  checkVector({
      CASE("v_add_f32 v8, v2, v4", f32(a.f + b.f)),
      CASE("v_subrev_f32 v8, -v2, abs(v4)", f32(std::abs(b.f) + a.f)),
      CASE("v_mul_f32 v8, 0.15915494, v4 clamp", f32(clampUnit(0.15915494F * b.f))),
      CASE("v_fma_f32 v8, v2, v4, -v6", f32(std::fma(a.f, b.f, -c.f))),
      CASE("v_fmac_f32 v8, v2, v4", f32(std::fma(a.f, b.f, d.f))),
      CASE("v_fmamk_f32 v8, v2, 0x40400000, v4", f32(std::fma(a.f, 3.0F, b.f))),
      CASE("v_fmaak_f32 v8, v2, v4, 0x40400000", f32(std::fma(a.f, b.f, 3.0F))),
      CASE("v_mul_dx9_zero_f32 v8, v2, v4", f32(a.f == 0 || b.f == 0 ? 0 : a.f * b.f)),
      CASE("v_fma_dx9_zero_f32 v8, v2, v4, v6",
           a.f == 0 || b.f == 0 ? b32(c.u) : f32(std::fma(a.f, b.f, c.f))),
      CASE("v_add_f64 v[8:9], v[2:3], 0x40080000", f64(a.d + 3)),
      CASE("v_fma_f64 v[8:9], v[2:3], v[4:5], -v[6:7]", f64(std::fma(a.d, b.d, -c.d))),
      CASE("v_sub_f16 v8.h, v2.l, v4.h", high16(halfBits(a.h - b.hHigh))),
      CASE("v_mul_f16 v8.l, -v2.h, 4.0", f16(-a.hHigh * 4)),
      CASE("v_fma_f16 v8.l, v2.l, v4.l, v6.h", f16(std::fma(a.h, b.h, c.hHigh))),
      CASE("v_fmac_f16 v8.h, v2.l, v4.l", high16(halfBits(std::fma(a.h, b.h, d.hHigh)))),
      CASE("v_min_f32 v8, v2, v4", f32(least(a.f, b.f))),
      CASE("v_max_f64 v[8:9], v[2:3], v[4:5]", f64(greatest(a.d, b.d))),
      CASE("v_med3_f32 v8, v2, v4, v6", f32(floatMedian(a.f, b.f, c.f))),
      CASE("v_minmax_f16 v8.l, v2.l, v4.l, v6.l", f16(greatest(least(a.h, b.h), c.h))),
      CASE("v_trunc_f32 v8, v2", f32(std::trunc(a.f))),
      CASE("v_ceil_f16 v8.l, v2.l", f16(std::ceil(a.h))),
      CASE("v_floor_f64 v[8:9], v[2:3]", f64(std::floor(a.d))),
      CASE("v_rndne_f32 v8, v2", f32(std::nearbyint(a.f))),
      CASE("v_fract_f32 v8, v2", f32(fract(a.f))),
      CASE("v_fract_f64 v[8:9], v[2:3]", f64(fract(a.d))),
      CASE("v_ldexp_f32 v8, v2, v4", f32(std::ldexp(a.f, b.i))),
      CASE("v_ldexp_f32 v8, v2, -16", f32(std::ldexp(a.f, -16))),
      CASE("v_ldexp_f64 v[8:9], v[2:3], -1022", f64(std::ldexp(a.d, -1022))),
      CASE("v_ldexp_f16 v8.l, v2.l, v4.h", f16(std::ldexp(a.h, b.i16High))),
      CASE("v_bfe_i32 v8, v4, 0, 13 | v_ldexp_f64 v[8:9], v[2:3], v8",
           f64(std::ldexp(a.d, b.i << 19 >> 19))),
      CASE("v_frexp_exp_i32_f32 v8, v2", b32(frexpExponent(a.f))),
      CASE("v_frexp_exp_i32_f64 v8, v[2:3]", b32(frexpExponent(a.d))),
      CASE("v_frexp_exp_i16_f16 v8.l, v2.l", low16(frexpExponent(a.h))),
      CASE("v_frexp_mant_f64 v[8:9], v[2:3]", std::isnan(a.d) ? b64(a.u64) : frexpMantissa(a.d)),
  });
}

template <class T>
T normalised(double value) {
  constexpr double kMost = std::numeric_limits<T>::max();
  return saturate<T>(std::nearbyint(std::clamp(value, -1.0, 1.0) * kMost));
}

TEST_P(VectorFloat, Conversions) {
  checkVector({
      CASE("v_cvt_f32_i32 v8, v2", f32(a.i)),
      CASE("v_cvt_f32_u32 v8, v2", f32(a.u)),
      CASE("v_cvt_f64_u32 v[8:9], v2", f64(a.u)),
      CASE("v_cvt_f16_u16 v8.l, v2.h", f16(a.u16High)),
      CASE("v_cvt_f16_i16 v8.l, v2.l", f16(a.i16)),
      CASE("v_cvt_f32_f64 v8, v[2:3]", f32(a.d)),
      CASE("v_cvt_f64_f32 v[8:9], -v2", f64(-a.f)),
      CASE("v_cvt_f16_f32 v8.h, v2", high16(halfBits(a.f))),
      CASE("v_cvt_f32_f16 v8, v2.h", f32(a.hHigh)),
      CASE("v_cvt_i32_f32 v8, v2", b32(saturate<int32_t>(a.f))),
      CASE("v_cvt_u32_f64 v8, v[2:3]", b32(saturate<uint32_t>(a.d))),
      CASE("v_cvt_i16_f16 v8.l, v2.l", low16(saturate<int16_t>(a.h))),
      CASE("v_cvt_floor_i32_f32 v8, v2", b32(saturate<int32_t>(std::floor(a.f)))),
      CASE("v_cvt_nearest_i32_f32 v8, v2", b32(saturate<int32_t>(std::floor(a.f + 0.5)))),
      CASE("v_cvt_f32_ubyte2 v8, v2", f32(a.u16High % 256)),
      CASE("v_cvt_off_f32_i4 v8, v2", f32((a.i << 28 >> 28) / 16.0)),
      CASE("v_cvt_pk_u16_f32 v8, v2, v4", pair16(saturate<uint16_t>(a.f), saturate<uint16_t>(b.f))),
      CASE("v_cvt_pk_norm_i16_f32 v8, v2, v4",
           pair16(normalised<int16_t>(a.f), normalised<int16_t>(b.f))),
      CASE("v_cvt_norm_u16_f16 v8.l, v2.l", low16(normalised<uint16_t>(a.h))),
      CASE("v_cvt_pk_rtz_f16_f32 v8, 0x3f803fff, 1.0", pair16(0x3c01, 0x3c00)),
      CASE("v_pack_b32_f16 v8, v2.h, -v4.l", pair16(a.u16High, b.u16 ^ 0x8000)),
  });
}

float bfloat(uint32_t bits) { return std::bit_cast<float>(bits << 16); }
float dot2(float a, float b, float c, float d, float addend) {
  return std::fma(c, d, a * b) + addend;
}

TEST_P(VectorFloat, PackedAndMixed) {
  checkVector({
      CASE("v_pk_add_f16 v8, v2, v4 neg_lo:[1,0] neg_hi:[0,1]",
           pair16(halfBits(b.h - a.h), halfBits(a.hHigh - b.hHigh))),
      CASE("v_pk_mul_f16 v8, v2, 2.0 op_sel:[1,0] op_sel_hi:[0,0]",
           pair16(halfBits(a.hHigh * 2), halfBits(a.h * 2))),
      CASE("v_pk_fma_f16 v8, v2, v4, v6 clamp",
           pair16(halfBits(clampUnit(std::fma(a.h, b.h, c.h))),
                  halfBits(clampUnit(std::fma(a.hHigh, b.hHigh, c.hHigh))))),
      CASE("v_pk_fmac_f16 v8, v2, v4", pair16(halfBits(std::fma(a.h, b.h, d.h)),
                                              halfBits(std::fma(a.hHigh, b.hHigh, d.hHigh)))),
      CASE("v_fma_mix_f32 v8, v2, abs(v4), -v6 op_sel:[1,0,0] op_sel_hi:[1,1,0]",
           f32(std::fmaf(a.hHigh, std::abs(b.h), -c.f))),
      CASE("v_fma_mixhi_f16 v8, v2, v4, v6", high16(halfBits(std::fma(a.f, b.f, c.f)))),
      CASE("v_dot2_f32_f16 v8, v2, v4, v6", f32(dot2(a.h, b.h, a.hHigh, b.hHigh, c.f))),
      CASE("v_dot2acc_f32_f16 v8, 2.0, v4", f32(dot2(2, b.h, 2, b.hHigh, d.f))),
      CASE("v_dot2_f16_f16 v8.h, v2, v4, v6.h",
           high16(halfBits(dot2(a.h, b.h, a.hHigh, b.hHigh, c.hHigh)))),
      CASE("v_dot2_f32_bf16 v8, v2, v4, v6",
           f32(dot2(bfloat(a.u16), bfloat(b.u16), bfloat(a.u16High), bfloat(b.u16High), c.f))),
  });
}

TEST_P(VectorFloat, DualIssueReadsBeforeItWrites) {
  const auto both = [](Expected x, Expected y) {
    return b64(y.bits << 32 | (x.bits & UINT32_MAX));
  };
  checkVector(
      {
          CASE("v_dual_mov_b32 v8, v9 :: v_dual_mov_b32 v9, v8", b64(std::rotl(d.u64, 32))),
          CASE("v_dual_fmac_f32 v8, v2, v4 :: v_dual_add_nc_u32 v9, v8, v6",
               both(f32(std::fma(a.f, b.f, d.f)), b32(d.u + c.u))),
          CASE("v_dual_cndmask_b32 v9, v2, v4 :: v_dual_fmaak_f32 v8, v4, v6, 0x40400000",
               both(f32(std::fma(b.f, c.f, 3.0F)), b32(flag ? b.u : a.u))),
      },
      {32});
}

template <class T>
unsigned classOf(T value, bool quiet, T leastNormal) {
  if (std::isnan(value)) return quiet ? 1 : 0;
  const unsigned rank = std::isinf(value) ? 3 : std::abs(value) >= leastNormal ? 2 : value != 0;
  return std::signbit(value) ? 5 - rank : 6 + rank;
}

TEST_P(VectorFloat, Comparisons) {
  std::vector<Case> cases{
      CASE("v_cmp_lt_f64 VCC, -v[2:3], v[4:5]", flagOnly(-a.d < b.d)),
      CASE("v_cmp_nge_f16 VCC, v2.h, v4.l", flagOnly(!(a.hHigh >= b.h))),
      CASE("v_cmp_class_f16 VCC, v2.l, v4.h",
           flagOnly(bitOf(b.u16High, classOf(a.h, bitOf(a.u, 9), 0x1p-14)))),
      CASE("v_cmp_class_f32 VCC, v2, v4",
           flagOnly(bitOf(b.u, classOf(a.f, bitOf(a.u, 22), 0x1p-126F)))),
      CASE("v_cmp_class_f32_e64 VCC, v2, 0x260",
           flagOnly(bitOf(0x260, classOf(a.f, bitOf(a.u, 22), 0x1p-126F)))),
      CASE("v_cmp_class_f32_e64 VCC, v2, 0x19a",
           flagOnly(bitOf(0x19a, classOf(a.f, bitOf(a.u, 22), 0x1p-126F)))),
      CASE("v_cmp_class_f64_e64 VCC, v[2:3], 0x2b5",
           flagOnly(bitOf(0x2b5, classOf(a.d, bitOf(a.u64, 51), 0x1p-1022)))),
      CASE("v_cmp_class_f64 VCC, v[2:3], v4",
           flagOnly(bitOf(b.u, classOf(a.d, bitOf(a.u64, 51), 0x1p-1022)))),
  };
  // In the order of the opcodes, whose four bits stand for less, equal, greater and unordered.
  unsigned outcomes = 0;
  for (const char* name : {"f", "lt", "eq", "le", "gt", "lg", "ge", "o", "u", "nge", "nlg", "ngt",
                           "nle", "neq", "nlt", "t"}) {
    cases.push_back(CASE(fmt::format("v_cmp_{}_f32 VCC, v2, v4", name),
                         flagOnly(bitOf(outcomes, a.f < b.f    ? 0
                                                  : a.f == b.f ? 1
                                                  : a.f > b.f  ? 2
                                                               : 3))));
    ++outcomes;
  }
  checkVector(cases);
}

TEST_P(VectorFloat, Approximations) {
  checkVector({
      CASE("v_rcp_f32 v8, v2", f32(flush(1 / flush(a.f)))),
      CASE("v_sqrt_f32 v8, v2", f32(std::sqrt(flush(a.f)))),
      CASE("v_rsq_f32 v8, v2", f32(1 / std::sqrt(double{flush(a.f)})).within(1)),
      CASE("v_rsq_f64 v[8:9], v[2:3]", f64(1 / std::sqrt(a.d))),
      CASE("v_rcp_f16 v8.l, v2.l", f16(1 / a.h)),
      CASE("v_exp_f32 v8, v2", f32(flush(std::exp2(double{a.f}))).within(1)),
      CASE("v_log_f32 v8, v2", f32(std::log2(double{flush(a.f)})).within(1)),
      CASE("v_exp_f16 v8.l, v2.l", f16(std::exp2(a.h)).within(1)),
      // The manual's examples.
      CASE("v_sin_f32 v8, 0xff800000", b32(0xffc00000)),
      CASE("v_sin_f32 v8, 0xff7fffff", b32(0)),
      CASE("v_sin_f32 v8, 0x80000000", b32(0x80000000)),
      CASE("v_sin_f32 v8, 0x3e800000", f32(1)),
      CASE("v_cos_f32 v8, 0x3e800000", b32(0)),
      CASE("v_sin_f16 v8.l, 0xfbff", low16(0)),
      CASE("v_cos_f16 v8.l, 0x7bff", f16(1)),
      CASE("v_trig_preop_f64 v[8:9], 1.0, 0", f64(2 / std::numbers::pi).within(1)),
      CASE("v_trig_preop_f64 v[8:9], 1.0, 1", b64(0x3c94a7f09d5f47d4)),
  });
}

/// A write to EXEC keeps a sequence from being lifted as one division.
std::string stepByStep(std::string sequence) {
  return sequence.insert(sequence.find("v_div_fixup"), "s_mov_MASK EXEC, EXEC | ");
}

/// llc's sequence, for a in v2 over b in v4.
TEST_P(VectorFloat, DivisionSequencesRoundCorrectly) {
  const std::string single = R"(
      v_div_scale_f32 v30, null, v38, v38, v36 | v_rcp_f32 v31, v30
      v_fma_f32 v32, -v30, v31, 1.0 | v_fmac_f32 v31, v32, v31
      v_div_scale_f32 v32, VCC, v36, v38, v36 | v_mul_f32 v33, v32, v31
      v_fma_f32 v34, -v30, v33, v32 | v_fmac_f32 v33, v34, v31 | v_fma_f32 v30, -v30, v33, v32
      v_div_fmas_f32 v30, v30, v31, v33 | v_div_fixup_f32 v8, v30, v38, v36 | s_mov_MASK VCC, 0)";
  const std::string twice = R"(
      v_div_scale_f64 v[30:31], null, v[38:39], v[38:39], v[36:37] | v_rcp_f64 v[32:33], v[30:31]
      v_fma_f64 v[34:35], -v[30:31], v[32:33], 1.0 | v_fma_f64 v[32:33], v[32:33], v[34:35], v[32:33]
      v_fma_f64 v[34:35], -v[30:31], v[32:33], 1.0 | v_fma_f64 v[32:33], v[32:33], v[34:35], v[32:33]
      v_div_scale_f64 v[34:35], VCC, v[36:37], v[38:39], v[36:37] | v_mul_f64 v[40:41], v[34:35], v[32:33]
      v_fma_f64 v[30:31], -v[30:31], v[40:41], v[34:35]
      v_div_fmas_f64 v[30:31], v[30:31], v[32:33], v[40:41]
      v_div_fixup_f64 v[8:9], v[30:31], v[38:39], v[36:37] | s_mov_MASK VCC, 0)";
  checkVector({
      CASE("v_mov_b32 v36, v2 | v_mov_b32 v38, v4" + single, f32(a.f / b.f).with(false)),
      CASE("v_lshlrev_b64 v[36:37], 0, v[2:3] | v_lshlrev_b64 v[38:39], 0, v[4:5]" + twice,
           f64(a.d / b.d).with(false)),
      CASE("v_mov_b32 v36, v2 | v_mov_b32 v38, v4" + stepByStep(single),
           f32(a.f / b.f).with(false)),
      CASE("v_lshlrev_b64 v[36:37], 0, v[2:3] | v_lshlrev_b64 v[38:39], 0, v[4:5]" +
               stepByStep(twice),
           f64(a.d / b.d).with(false)),
      CASE("v_div_scale_f32 v8, VCC, 1.0, 0, 1.0", f32(NAN).with(true)),
      CASE("v_div_scale_f32 v8, VCC, 0x800000, 1.0, 0x800000", f32(0x1p-62F).with(true)),
      // Whole waves of operands near 1, which take a shorter path.
      CASE("v_and_or_b32 v36, v2, 0x83ffffff, 2.0 | v_and_or_b32 v38, v4, 0x83ffffff, 2.0" + single,
           f32(Bits((a.u & 0x83ffffff) | 1 << 30).f / Bits((b.u & 0x83ffffff) | 1 << 30).f)
               .with(false)),
      // Quotients just inside the denormals, where rounding twice would show.
      CASE("v_and_b32 v36, 0x00ffffff, v2 | v_and_or_b32 v38, v4, 0x7fffff, 2.0" + single,
           f32(Bits(a.u & 0xffffff).f / Bits((b.u & 0x7fffff) | 0x40000000).f).with(false)),
      CASE("v_lshrrev_b64 v[36:37], 11, v[2:3] | v_mov_b32 v38, v4 | v_and_or_b32 v39, v5, "
           "0xfffff, 2.0" +
               twice,
           f64(Bits(a.u64 >> 11).d / Bits(b.u64 << 12 >> 12 | uint64_t{1} << 62).d).with(false)),
  });
}

template <class T>
T fmaRounded(int direction, T a, T b, T c) {
  std::fesetround(direction);
  const volatile T result = std::fma(a, b, c);
  std::fesetround(FE_TONEAREST);
  return result;
}

TEST_P(VectorFloat, ObeysTheModeRegister) {
  const auto inMode = [](uint32_t mode, const char* code) {
    return fmt::format("s_setreg_imm32_b32 hwreg(HW_REG_MODE), {} | {}", mode, code);
  };
  const auto scaled = [](float x) { return std::abs(x) < 0x1p-126F ? 0 : x; };
  checkVector({
      CASE("s_round_mode 1 | v_fma_f32 v8, v2, v4, v6", f32(fmaRounded(FE_UPWARD, a.f, b.f, c.f))),
      CASE("s_round_mode 3 | v_fma_f32 v8, v2, v4, v6",
           f32(fmaRounded(FE_TOWARDZERO, a.f, b.f, c.f))),
      CASE("s_round_mode 8 | v_fma_f64 v[8:9], v[2:3], v[4:5], v[6:7]",
           f64(fmaRounded(FE_DOWNWARD, a.d, b.d, c.d))),
      CASE("s_denorm_mode 0 | v_add_f32 v8, v2, v4", f32(flush(flush(a.f) + flush(b.f)))),
      // Lanes that sat out the first instruction still hold denormals.
      CASE("s_mov_MASK EXEC, VCC | v_mul_f32 v8, 1.0, v2 | s_mov_MASK EXEC, -1 | v_mul_f32 v8, "
           "0x4f000000, v8",
           f32(flush(flag ? a.f : d.f) * 0x1p31F)),
      CASE("s_denorm_mode 1 | v_add_f32 v8, v2, v4", f32(flush(a.f + b.f))),
      CASE("s_denorm_mode 2 | v_add_f32 v8, v2, v4", f32(flush(a.f) + flush(b.f))),
      CASE("v_cmp_eq_f32 VCC, 0, v2 | s_getreg_b32 s3, hwreg(HW_REG_MODE, 0, 8) | v_mov_b32 v8, s3",
           b32(0x28).with(flush(a.f) == 0)),
      CASE(inMode(0x2c0, "v_add_f32 v8, v2, v4 mul:2"), f32(flush(flush(a.f) + flush(b.f)))),
      CASE(inMode(0x0d0, "v_add_f32 v8, v2, v4 div:2"), f32(scaled((a.f + b.f) / 2))),
      CASE(inMode(0x0f0, "v_max_f32 v8, v2, v2 clamp"),
           f32(std::isnan(a.f) ? a.f : clampUnit(a.f))),
      CASE(inMode(0x8000f0, "v_cvt_f16_f32 v8.l, v2"),
           f16(std::isinf(a.f) ? a.f : std::clamp(a.f, -65504.0F, 65504.0F))),
      // From here on the mode is known only at run time.
      CASE("s_min_u32 s3, 0x12, 0x33 | s_setreg_b32 hwreg(HW_REG_MODE, 0, 6), s3 | v_fma_f32 v8, "
           "v2, v4, v6",
           f32(flush(fmaRounded(FE_DOWNWARD, a.f, b.f, c.f)))),
      CASE("s_round_mode 0 | s_getreg_b32 s3, hwreg(HW_REG_MODE) | v_mov_b32 v8, s3",
           b32(0x8000d0)),
  });
}

TEST_P(VectorFloat, CubeMaps) {
  checkVector({
      CASE("v_cubeid_f32 v8, 1.0, -4.0, 2.0", f32(3)),
      CASE("v_cubeid_f32 v8, 2.0, 2.0, 2.0", f32(4)),
      CASE("v_cubesc_f32 v8, 4.0, 1.0, 2.0", f32(-2)),
      CASE("v_cubesc_f32 v8, 1.0, 0.5, -2.0", f32(-1)),
      CASE("v_cubetc_f32 v8, 1.0, -4.0, 2.0", f32(-2)),
      CASE("v_cubema_f32 v8, -4.0, 1.0, 2.0", f32(-8)),
      CASE("v_mullit_f32 v8, 2.0, 4.0, 1.0", f32(8)),
      CASE("v_mullit_f32 v8, 2.0, 4.0, 0", b32(0xff7fffff)),
  });
}

}  // namespace
}  // namespace lockstep::amdgpu
