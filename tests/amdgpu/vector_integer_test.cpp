#include <fmt/core.h>

#include "amdgpu/cases.h"
#include "amdgpu/references.h"

namespace lockstep::amdgpu {
namespace {

class VectorInteger : public Cases {};
LOCKSTEP_TEST_ON_EACH_ENGINE(VectorInteger);

int64_t i24(const Bits& x) { return static_cast<int64_t>(extract(x.u, 64, 0, 24, true)); }
uint64_t u24(const Bits& x) { return x.u % 0x1000000; }
Expected carried(uint64_t sum) { return b32(sum).with(sum > UINT32_MAX); }
Expected carried65(__int128 sum) { return b64(sum).with((sum >> 64 & 1) != 0); }
int byteOf(uint64_t value, unsigned index) { return static_cast<uint8_t>(value >> 8 * index); }

TEST_P(VectorInteger, Arithmetic) {
  checkVector({
      CASE("v_add_nc_u32 v8, v2, v4", b32(a.u + b.u)),
      CASE("v_subrev_nc_u32 v8, 0x12345, v4", b32(b.u - 0x12345)),
      CASE("v_add_nc_u32 v8, v2, v4 clamp", b32(saturate<uint32_t>(0.L + a.u + b.u))),
      CASE("v_sub_nc_u32 v8, v2, v4 clamp", b32(saturate<uint32_t>(0.L + a.u - b.u))),
      CASE("v_add_nc_i32 v8, v2, v4 clamp", b32(saturate<int32_t>(0.L + a.i + b.i))),
      CASE("v_sub_nc_i32 v8, v2, v4 clamp", b32(saturate<int32_t>(0.L + a.i - b.i))),
      CASE("v_add_co_u32 v8, VCC, v2, v4", carried(uint64_t{a.u} + b.u)),
      CASE("v_sub_co_u32 v8, VCC, v2, v4 clamp", b32(a.u < b.u ? 0 : a.u - b.u).with(a.u < b.u)),
      CASE("v_add_co_ci_u32 v8, VCC, v2, v4, VCC", carried(uint64_t{a.u} + b.u + flag)),
      CASE("v_sub_co_ci_u32 v8, VCC, v2, v4, VCC", carried(uint64_t{a.u} - b.u - flag)),
      CASE("v_subrev_co_ci_u32 v8, null, v2, v4, VCC", b32(b.u - a.u - flag)),
      CASE("v_add3_u32 v8, v2, v4, v6", b32(a.u + b.u + c.u)),
      CASE("v_xad_u32 v8, v2, v4, v6", b32((a.u ^ b.u) + c.u)),
      CASE("v_lshl_add_u32 v8, v2, v4, v6", b32((a.u << b.u % 32) + c.u)),
      CASE("v_add_lshl_u32 v8, v2, v4, v6", b32((a.u + b.u) << c.u % 32)),
      CASE("v_mul_lo_u32 v8, v2, v4", b32(a.u * b.u)),
      CASE("v_mul_hi_u32 v8, v2, v4", b32(uint64_t{a.u} * b.u >> 32)),
      CASE("v_mul_hi_i32 v8, v2, v4", b32(int64_t{a.i} * b.i >> 32)),
      CASE("v_mul_i32_i24 v8, v2, v4", b32(i24(a) * i24(b))),
      CASE("v_mul_hi_i32_i24 v8, v2, v4", b32(i24(a) * i24(b) >> 32)),
      CASE("v_mul_hi_u32_u24 v8, v2, v4", b32(u24(a) * u24(b) >> 32)),
      CASE("v_mad_u32_u24 v8, v2, v4, v6", b32(u24(a) * u24(b) + c.u)),
      CASE("v_mad_i32_i24 v8, v2, v4, v6 clamp", b32(saturate<int32_t>(i24(a) * i24(b) + c.i))),
      CASE("v_mad_u64_u32 v[8:9], VCC, v2, v4, v[6:7]", carried65(__int128{a.u} * b.u + c.u64)),
      CASE("v_mad_i64_i32 v[8:9], VCC, v2, v4, v[6:7]", carried65(__int128{a.i} * b.i + c.i64)),
      CASE("v_mad_i64_i32 v[8:9], null, v2, v4, v[6:7] clamp",
           b64(saturate<int64_t>(1.L * a.i * b.i + c.i64))),
      CASE("v_min_i32 v8, v2, v4", b32(std::min(a.i, b.i))),
      CASE("v_max3_u32 v8, v2, v4, v6", b32(std::max({a.u, b.u, c.u}))),
      CASE("v_med3_i32 v8, v2, v4, v6", b32(median(a.i, b.i, c.i))),
      CASE("v_maxmin_u32 v8, v2, v4, v6", b32(std::min(std::max(a.u, b.u), c.u))),
      CASE("v_minmax_i32 v8, v2, v4, v6", b32(std::max(std::min(a.i, b.i), c.i))),
  });
}

uint32_t permuteBytes(uint64_t bytes, uint32_t selectors) {
  return fromBits(32, [&](unsigned bit) {
    const unsigned selector = byteOf(selectors, bit / 8);
    if (selector >= 12) return selector > 12;
    return bitOf(bytes, selector >= 8 ? 16 * (selector - 8) + 15 : 8 * selector + bit % 8);
  });
}

TEST_P(VectorInteger, Bits) {
  checkVector({
      CASE("v_cndmask_b32 v8, v2, v4, VCC", b32(flag ? b.u : a.u)),
      CASE("v_cndmask_b32 v8, -v2, abs(v4), VCC", b32(flag ? b.u & INT32_MAX : a.u ^ 1U << 31)),
      CASE("v_xnor_b32 v8, v2, v4", b32(~(a.u ^ b.u))),
      CASE("v_and_or_b32 v8, v2, v4, v6", b32((a.u & b.u) | c.u)),
      CASE("v_lshl_or_b32 v8, v2, v4, v6", b32(a.u << b.u % 32 | c.u)),
      CASE("v_xor3_b32 v8, v2, v4, v6", b32(a.u ^ b.u ^ c.u)),
      CASE("v_lshrrev_b32 v8, v2, v4", b32(b.u >> a.u % 32)),
      CASE("v_lshlrev_b64 v[8:9], v2, v[4:5]", b64(b.u64 << a.u % 64)),
      CASE("v_ashrrev_i64 v[8:9], v2, v[4:5]", b64(b.i64 >> a.u % 64)),
      CASE("v_bfe_u32 v8, v2, v4, v6", b32(extract(a.u, 32, b.u % 32, c.u % 32, false))),
      CASE("v_bfe_i32 v8, v2, v4, v6", b32(extract(a.u, 32, b.u % 32, c.u % 32, true))),
      CASE("v_bfe_i32 v8, v2, 28, 10", b32(a.i >> 28)),
      CASE("v_bfe_u32 v8, v2, 3, 32", b32(0)),
      CASE("v_bfi_b32 v8, v2, v4, v6", b32((a.u & b.u) | (~a.u & c.u))),
      CASE("v_bfm_b32 v8, v2, v4", b32(((1U << a.u % 32) - 1) << b.u % 32)),
      CASE("v_bfrev_b32 v8, v2", b32(reverseBits(a.u, 32))),
      CASE("v_bcnt_u32_b32 v8, v2, v4", b32(std::popcount(a.u) + b.u)),
      CASE("v_clz_i32_u32 v8, v2", b32(findBit(a.u, 32, true, true))),
      CASE("v_ctz_i32_b32 v8, v2", b32(findBit(a.u, 32, true, false))),
      CASE("v_cls_i32 v8, v2", b32(findBit(a.u, 32, a.i >= 0, true))),
      CASE("v_alignbit_b32 v8, v2, v4, v6.l", b32((a.u64 << 32 | b.u) >> c.u % 32)),
      CASE("v_alignbit_b32 v8, v2, v4, 7", b32((a.u64 << 32 | b.u) >> 7)),
      CASE("v_alignbyte_b32 v8, v2, v4, v6.h", b32((a.u64 << 32 | b.u) >> c.u16High % 4 * 8)),
      CASE("v_and_b32 v8, 0x1f0f0f0f, v6 | v_perm_b32 v8, v2, v4, v8",
           b32(permuteBytes(a.u64 << 32 | b.u, c.u & 0x1f0f0f0f))),
      CASE("v_perm_b32 v8, v2, v4, 0x0c090502", b32(permuteBytes(a.u64 << 32 | b.u, 0x0c090502))),
      CASE("v_swap_b32 v8, v9", b64(std::rotl(d.u64, 32))),
      CASE("v_swap_b16 v8.l, v8.h", pair16(d.u16High, d.u16)),
      CASE("s_mov_b32 m0, 2 | v_movrels_b32 v8, v2", b32(b.u)),
      CASE("s_mov_b32 m0, 4 | v_movreld_b32 v4, v2", b32(a.u)),
      CASE("s_mov_b32 m0, 4 | v_movrelsd_b32 v4, v2", b32(c.u)),
      CASE("s_mov_b32 m0, 0x70008 | v_swaprel_b32 v2, v0", b64(std::rotl(d.u64, 32))),
  });
}

TEST_P(VectorInteger, Halves) {
  checkVector({
      CASE("v_mov_b16 v8.h, v2.l", high16(a.u16)),
      CASE("v_not_b16 v8.l, v2.h", low16(~a.u16High)),
      CASE("v_cndmask_b16 v8.h, v2.h, v4.l, VCC", high16(flag ? b.u16 : a.u16High)),
      CASE("v_add_nc_u16 v8.l, v2.h, v4.l", low16(a.u16High + b.u16)),
      CASE("v_sub_nc_u16 v8.h, v2.l, v4.h clamp", high16(saturate<uint16_t>(a.u16 - b.u16High))),
      CASE("v_add_nc_i16 v8.l, v2.l, v4.l clamp", low16(saturate<int16_t>(a.i16 + b.i16))),
      CASE("v_mad_u16 v8.l, v2.l, v4.l, v6.h clamp",
           low16(saturate<uint16_t>(1.L * a.u16 * b.u16 + c.u16High))),
      CASE("v_mad_i32_i16 v8, v2.h, v4.l, v6", b32(c.u + a.i16High * b.i16)),
      CASE("v_med3_i16 v8.l, v2.l, v4.l, v6.l", low16(median(a.i16, b.i16, c.i16))),
      CASE("v_max_u16 v8.l, v2.l, -3", low16(std::max<int>(a.u16, 0xfffd))),
      CASE("v_lshrrev_b16 v8.l, v2.l, v4.l", low16(b.u16 >> a.u % 16)),
      CASE("v_ashrrev_i16 v8.h, v2.l, v4.h", high16(b.i16High >> a.u % 16)),
      CASE("v_cvt_i32_i16 v8, v2.h", b32(a.i16High)),
      CASE("v_cvt_pk_i16_i32 v8, v2, v4", pair16(saturate<int16_t>(a.i), saturate<int16_t>(b.i))),
      CASE("v_cvt_pk_u16_u32 v8, v2, v4", pair16(saturate<uint16_t>(a.u), saturate<uint16_t>(b.u))),
      CASE("v_sat_pk_u8_i16 v8.l, v2",
           low16(saturate<uint8_t>(a.i16High) << 8 | saturate<uint8_t>(a.i16))),
      CASE("v_pk_add_u16 v8, v2, v4", pair16(a.u16 + b.u16, a.u16High + b.u16High)),
      CASE("v_pk_sub_i16 v8, v2, v4 op_sel:[1,0] op_sel_hi:[0,1] clamp",
           pair16(saturate<int16_t>(a.i16High - b.i16), saturate<int16_t>(a.i16 - b.i16High))),
      CASE("v_pk_mad_i16 v8, v2, 3, v6 op_sel_hi:[1,0,1]",
           pair16(a.i16 * 3 + c.i16, a.i16High * 3 + c.i16High)),
      CASE("v_pk_lshlrev_b16 v8, 0x30002, v4", pair16(b.u16 << 2, b.u16High << 3)),
      CASE("v_pk_min_i16 v8, v2, v4",
           pair16(std::min(a.i16, b.i16), std::min(a.i16High, b.i16High))),
  });
}

uint32_t sad(uint64_t x, uint32_t y, bool masked = false) {
  uint32_t sum = 0;
  for (unsigned i = 0; i < 4; ++i) {
    if (!masked || byteOf(y, i) != 0) sum += std::abs(byteOf(x, i) - byteOf(y, i));
  }
  return sum;
}

uint64_t quadSad(const Bits& a, const Bits& b, const Bits& c, bool masked) {
  return fromBits(64, [&](unsigned i) {
    return bitOf(sad(a.u64 >> i / 16 * 8, b.u, masked) + (c.u64 >> i / 16 * 16), i % 16);
  });
}

int64_t dot(const Bits& a, const Bits& b, unsigned width, bool firstSigned, bool secondSigned) {
  uint64_t sum = 0;
  for (unsigned at = 0; at < 32; at += width) {
    sum += extract(a.u, 64, at, width, firstSigned) * extract(b.u, 64, at, width, secondSigned);
  }
  return static_cast<int64_t>(sum);
}

TEST_P(VectorInteger, SumsOfParts) {
  checkVector({
      CASE("v_sad_u8 v8, v2, v4, v6", b32(sad(a.u, b.u) + c.u)),
      CASE("v_sad_hi_u8 v8, v2, v4, v6", b32((sad(a.u, b.u) << 16) + c.u)),
      CASE("v_msad_u8 v8, v2, v4, v6", b32(sad(a.u, b.u, true) + c.u)),
      CASE("v_sad_u16 v8, v2, v4, v6",
           b32(c.u + std::abs(a.u16 - b.u16) + std::abs(a.u16High - b.u16High))),
      CASE("v_sad_u32 v8, v2, v4, v6 clamp",
           b32(saturate<uint32_t>(std::abs(int64_t{a.u} - b.u) + c.u))),
      CASE("v_qsad_pk_u16_u8 v[8:9], v[2:3], v4, v[6:7]", b64(quadSad(a, b, c, false))),
      CASE("v_mqsad_pk_u16_u8 v[8:9], v[2:3], v4, v[6:7]", b64(quadSad(a, b, c, true))),
      CASE("v_mqsad_u32_u8 v[30:33], v[2:3], v4, v[4:7] | v_mov_b32 v8, v32",
           b32(sad(a.u64 >> 16, b.u, true) + c.u)),
      CASE("v_lerp_u8 v8, v2, v4, v6", b32(fromBits(32,
                                                    [&](unsigned i) {
                                                      return bitOf(byteOf(a.u, i / 8) +
                                                                       byteOf(b.u, i / 8) +
                                                                       byteOf(c.u, i / 8) % 2,
                                                                   i % 8 + 1);
                                                    }))),
      CASE("v_dot4_u32_u8 v8, v2, v4, v6", b32(dot(a, b, 8, false, false) + c.u)),
      CASE("v_dot4_i32_iu8 v8, v2, v4, v6 neg_lo:[1,0,0] clamp",
           b32(saturate<int32_t>(dot(a, b, 8, true, false) + c.i))),
      CASE("v_dot8_i32_iu4 v8, v2, v4, v6 neg_lo:[1,1,0]", b32(dot(a, b, 4, true, true) + c.i)),
  });
}

TEST_P(VectorInteger, Comparisons) {
  checkVector({
      CASE("v_cmp_f_u32 VCC, v2, v4", flagOnly(false)),
      CASE("v_cmp_t_i64 VCC, v[2:3], v[4:5]", flagOnly(true)),
      CASE("v_cmp_lt_i32 VCC, v2, v4", flagOnly(a.i < b.i)),
      CASE("v_cmp_le_u32_e64 VCC, v2, 17", flagOnly(a.u <= 17)),
      CASE("v_cmp_gt_i16 VCC, v2.h, v4.l", flagOnly(a.i16High > b.i16)),
      CASE("v_cmp_ge_u16 VCC, v2.l, v4.l", flagOnly(a.u16 >= b.u16)),
      CASE("v_cmp_eq_u64 VCC, v[2:3], v[4:5]", flagOnly(a.u64 == b.u64)),
      CASE("v_cmp_ge_i64 VCC, v[2:3], v[4:5]", flagOnly(a.i64 >= b.i64)),
      CASE("v_cmpx_ne_u32 v2, v4 | v_mov_b32 v8, 5 | s_mov_MASK EXEC, -1",
           b32(a.u != b.u ? 5 : d.u)),
      CASE("s_mov_MASK EXEC, VCC | v_cmp_lt_u32 VCC, v2, v4 | s_mov_MASK EXEC, -1",
           flagOnly(flag && a.u < b.u)),
  });
}

}  // namespace
}  // namespace lockstep::amdgpu
