#include <fmt/core.h>

#include "amdgpu/cases.h"
#include "amdgpu/references.h"

namespace lockstep::amdgpu {
namespace {

class Scalar : public Cases {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Scalar);

Expected carried(uint64_t sum) { return b32(sum).with(sum > UINT32_MAX); }
Expected overflowed(int64_t sum) { return b32(sum).with(sum != static_cast<int32_t>(sum)); }
uint32_t absolute(uint32_t value) { return bitOf(value, 31) ? -value : value; }

TEST_P(Scalar, Arithmetic) {
  checkScalar({
      CASE("s_add_u32 s18, s12, s14", carried(uint64_t{a.u} + b.u)),
      CASE("s_addc_u32 s18, s12, s14", carried(uint64_t{a.u} + b.u + flag)),
      CASE("s_sub_u32 s18, s12, s14", carried(uint64_t{a.u} - b.u)),
      CASE("s_subb_u32 s18, s12, s14", carried(uint64_t{a.u} - b.u - flag)),
      CASE("s_add_i32 s18, s12, s14", overflowed(int64_t{a.i} + b.i)),
      CASE("s_sub_i32 s18, s12, s14", overflowed(int64_t{a.i} - b.i)),
      CASE("s_addk_i32 s18, -300", overflowed(int64_t{d.i} - 300)),
      CASE("s_lshl1_add_u32 s18, s12, s14", carried(uint64_t{a.u} * 2 + b.u)),
      CASE("s_lshl4_add_u32 s18, s12, s14", carried(uint64_t{a.u} * 16 + b.u)),
      CASE("s_abs_i32 s18, s12", b32(absolute(a.u)).tested()),
      CASE("s_absdiff_i32 s18, s12, s14", b32(absolute(a.u - b.u)).tested()),
      CASE("s_min_i32 s18, s12, s14", b32(std::min(a.i, b.i)).with(a.i < b.i)),
      CASE("s_min_u32 s18, s12, s14", b32(std::min(a.u, b.u)).with(a.u < b.u)),
      CASE("s_max_i32 s18, s12, s14", b32(std::max(a.i, b.i)).with(a.i > b.i)),
      CASE("s_max_u32 s18, s12, s14", b32(std::max(a.u, b.u)).with(a.u > b.u)),
      CASE("s_mul_i32 s18, s12, s14", b32(a.u * b.u)),
      CASE("s_mulk_i32 s18, -7", b32(d.u * -7)),
      CASE("s_mul_hi_u32 s18, s12, s14", b32(uint64_t{a.u} * b.u >> 32)),
      CASE("s_mul_hi_i32 s18, s12, s14", b32(int64_t{a.i} * b.i >> 32)),
      CASE("s_add_u32 null, s12, s14", flagOnly(uint64_t{a.u} + b.u > UINT32_MAX)),
  });
}

TEST_P(Scalar, Bits) {
  checkScalar({
      CASE("s_and_b32 s18, s12, s14", b32(a.u & b.u).tested()),
      CASE("s_or_b64 s[18:19], s[12:13], s[14:15]", b64(a.u64 | b.u64).tested()),
      CASE("s_xor_b64 s[18:19], s[12:13], s[14:15]", b64(a.u64 ^ b.u64).tested()),
      CASE("s_nand_b32 s18, s12, s14", b32(~(a.u & b.u)).tested()),
      CASE("s_nor_b32 s18, s12, s14", b32(~(a.u | b.u)).tested()),
      CASE("s_xnor_b32 s18, s12, s14", b32(~(a.u ^ b.u)).tested()),
      CASE("s_and_not1_b32 s18, s12, s14", b32(a.u & ~b.u).tested()),
      CASE("s_or_not1_b64 s[18:19], s[12:13], s[14:15]", b64(a.u64 | ~b.u64).tested()),
      CASE("s_not_b64 s[18:19], s[12:13]", b64(~a.u64).tested()),
      CASE("s_lshl_b32 s18, s12, s14", b32(a.u << b.u % 32).tested()),
      CASE("s_lshr_b64 s[18:19], s[12:13], s14", b64(a.u64 >> b.u % 64).tested()),
      CASE("s_ashr_i32 s18, s12, s14", b32(a.i >> b.u % 32).tested()),
      CASE("s_ashr_i64 s[18:19], s[12:13], s14", b64(a.i64 >> b.u % 64).tested()),
      CASE("s_bfe_u32 s18, s12, s14",
           b32(extract(a.u, 32, b.u % 32, b.u16High % 128, false)).tested()),
      CASE("s_bfe_i32 s18, s12, s14",
           b32(extract(a.u, 32, b.u % 32, b.u16High % 128, true)).tested()),
      CASE("s_bfe_i64 s[18:19], s[12:13], s14",
           b64(extract(a.u64, 64, b.u % 64, b.u16High % 128, true)).tested()),
      CASE("s_bfe_i32 s18, s12, 0x80018", b32(a.i >> 24).tested()),
      CASE("s_bfe_u64 s[18:19], s[12:13], 0x7f0004", b64(a.u64 >> 4).tested()),
      CASE("s_bfm_b64 s[18:19], s12, s14", b64(((uint64_t{1} << a.u % 64) - 1) << b.u % 64)),
      CASE("s_brev_b64 s[18:19], s[12:13]", b64(reverseBits(a.u64, 64))),
      CASE("s_ctz_i32_b64 s18, s[12:13]", b32(findBit(a.u64, 64, true, false))),
      CASE("s_clz_i32_u32 s18, s12", b32(findBit(a.u, 32, true, true))),
      CASE("s_cls_i32_i64 s18, s[12:13]", b32(findBit(a.u64, 64, a.i64 >= 0, true))),
      CASE("s_bcnt0_i32_b32 s18, s12", b32(32 - std::popcount(a.u)).tested()),
      CASE("s_bcnt1_i32_b64 s18, s[12:13]", b32(std::popcount(a.u64)).tested()),
      CASE("s_bitset0_b32 s18, s12", b32(d.u & ~(1U << a.u % 32))),
      CASE("s_bitset1_b64 s[18:19], s12", b64(d.u64 | uint64_t{1} << a.u % 64)),
      CASE("s_sext_i32_i8 s18, s12", b32(extract(a.u, 32, 0, 8, true))),
      CASE("s_sext_i32_i16 s18, s12", b32(a.i16)),
      CASE("s_pack_ll_b32_b16 s18, s12, s14", pair16(a.u16, b.u16)),
      CASE("s_pack_lh_b32_b16 s18, s12, s14", pair16(a.u16, b.u16High)),
      CASE("s_pack_hl_b32_b16 s18, s12, s14", pair16(a.u16High, b.u16)),
      CASE("s_bitreplicate_b64_b32 s[18:19], s12",
           b64(fromBits(64, [&](unsigned i) { return bitOf(a.u, i / 2); }))),
      CASE("s_quadmask_b64 s[18:19], s[12:13]",
           b64(fromBits(16, [&](unsigned i) { return (a.u64 >> 4 * i) % 16 != 0; })).tested()),
      CASE("s_wqm_b32 s18, s12",
           b32(fromBits(32, [&](unsigned i) { return (a.u >> i / 4 * 4) % 16 != 0; })).tested()),
  });
}

TEST_P(Scalar, ComparisonsAndMoves) {
  checkScalar({
      CASE("s_cmp_eq_u64 s[12:13], s[14:15]", flagOnly(a.u64 == b.u64)),
      CASE("s_cmp_lg_i32 s12, s14", flagOnly(a.u != b.u)),
      CASE("s_cmp_gt_i32 s12, s14", flagOnly(a.i > b.i)),
      CASE("s_cmp_ge_u32 s12, s14", flagOnly(a.u >= b.u)),
      CASE("s_cmp_lt_u32 s12, s14", flagOnly(a.u < b.u)),
      CASE("s_cmp_le_i32 s12, s14", flagOnly(a.i <= b.i)),
      CASE("s_cmpk_lt_i32 s12, 0xfff0", flagOnly(a.i < -16)),
      CASE("s_cmpk_gt_u32 s12, 0xfff0", flagOnly(a.u > 0xfff0)),
      CASE("s_bitcmp0_b32 s12, s14", flagOnly(!bitOf(a.u, b.u % 32))),
      CASE("s_bitcmp1_b64 s[12:13], s14", flagOnly(bitOf(a.u64, b.u % 64))),
      CASE("s_cselect_b64 s[18:19], s[12:13], s[14:15]", b64(flag ? a.u64 : b.u64)),
      CASE("s_cmov_b32 s18, s12", b32(flag ? a.u : d.u)),
      CASE("s_cmovk_i32 s18, -2", b32(flag ? -2 : d.u)),
      CASE("s_movk_i32 s18, 0x8000", b32(0xffff8000)),
      CASE("s_mov_b32 s18, scc", b32(flag)),
      CASE("s_mov_b64 s[18:19], -16", b64(-16)),
      CASE("s_mov_b64 s[18:19], -4.0", f64(-4)),
      CASE("s_mov_b64 s[18:19], 0x80000000", b64(0x80000000)),
      CASE("s_ashr_i64 s[18:19], 0x80000000, 4", b64(0xfffffffff8000000).tested()),
      CASE("s_mov_b32 ttmp0, s12 | s_mov_b32 s18, ttmp0", b32(0)),
      CASE("s_mov_b64 vcc, s[12:13] | s_mov_b32 vcc_hi, s14 | s_mov_b64 s[18:19], vcc",
           b64(b.u64 << 32 | a.u)),
      CASE("s_and_b32 m0, s12, 3 | s_movrels_b32 s18, s14",
           b32((a.u % 4 < 2 ? b : c).u64 >> a.u % 2 * 32).with(a.u % 4 != 0)),
      CASE("s_mov_b32 m0, 4 | s_movreld_b64 s[14:15], s[12:13]", b64(a.u64)),
      CASE("s_mov_b32 m0, 0x20004 | s_movrelsd_2_b32 s16, s10", b32(b.u)),
  });
}

TEST_P(Scalar, UpdatesOfExec) {
  const auto with = [](const char* name, const char* outcome) {
    return fmt::format(
        "s_mov_b64 exec, s[14:15] | {} s[30:31], s[12:13] | s_mov_b64 s[18:19], {} | s_mov_b64 "
        "exec, 1",
        name, outcome);
  };
  checkScalar({
      CASE(with("s_and_saveexec_b64", "exec"), b64(a.u64 & b.u64).tested()),
      CASE(with("s_or_saveexec_b64", "s[30:31]"), b64(b.u64).with((a.u64 | b.u64) != 0)),
      CASE(with("s_xor_saveexec_b64", "exec"), b64(a.u64 ^ b.u64).tested()),
      CASE(with("s_nor_saveexec_b64", "exec"), b64(~(a.u64 | b.u64)).tested()),
      CASE(with("s_and_not0_saveexec_b64", "exec"), b64(~a.u64 & b.u64).tested()),
      CASE(with("s_or_not0_saveexec_b64", "exec"), b64(~a.u64 | b.u64).tested()),
      CASE(with("s_and_not1_saveexec_b64", "exec"), b64(a.u64 & ~b.u64).tested()),
      CASE(with("s_and_not1_wrexec_b64", "s[30:31]"), b64(a.u64 & ~b.u64).tested()),
  });
}

}  // namespace
}  // namespace lockstep::amdgpu
