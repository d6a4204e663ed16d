#include <fmt/core.h>

#include "amdgpu/cases.h"
#include "amdgpu/references.h"

namespace lockstep::amdgpu {
namespace {

class Lanes : public Cases {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Lanes);

const std::string kOnlyEven = "v_and_b32 v3, 1, v0 | v_cmpx_eq_u32 0, v3 | ";

TEST_P(Lanes, AreReadAndWrittenSingly) {
  checkLanes({
      LANES("v_mbcnt_lo_u32_b32 v1, -1, 0 | v_mbcnt_hi_u32_b32 v1, -1, v1", lane),
      LANES("v_mbcnt_lo_u32_b32 v1, 0xf0f0f0f0, 5 | v_mbcnt_hi_u32_b32 v1, 0x33333333, v1",
            5 + std::popcount(0x33333333f0f0f0f0 & ((uint64_t{1} << lane) - 1))),
      LANES("v_cmpx_lt_u32 20, v0 | v_readfirstlane_b32 s3, v2 | v_mov_b32 v1, s3",
            lane > 20 ? 121 : 1000 + lane),
      LANES("s_mov_MASK EXEC, 0 | v_readfirstlane_b32 s3, v2 | s_mov_MASK EXEC, -1 | v_mov_b32 v1, "
            "s3",
            100),
      LANES("v_readlane_b32 s3, v2, 37 | v_mov_b32 v1, s3", 100 + 37 % lanes),
      LANES("s_mov_MASK EXEC, 0 | v_writelane_b32 v1, 7, 37", lane == 37 % lanes ? 7 : 1000 + lane),
  });
}

TEST_P(Lanes, ArePermuted) {
  const std::string rotation = "s_mov_b32 s30, 0x87654321 | s_mov_b32 s31, 0x0fedcba9 | ";
  const auto next = [](unsigned lane) { return lane / 16 * 16 + (lane + 1) % 16; };
  const auto inHalf = [](unsigned lane, unsigned other) {
    return 100 + lane / 32 * 32 + other % 32;
  };
  checkLanes({
      LANES(rotation + "v_permlane16_b32 v1, v2, s30, s31", 100 + next(lane)),
      LANES(rotation + "v_permlanex16_b32 v1, v2, s30, s31", 100 + (next(lane) ^ 16)),
      LANES(rotation + kOnlyEven + "v_permlane16_b32 v1, v2, s30, s31", 1000 + lane),
      LANES(rotation + kOnlyEven + "v_permlane16_b32 v1, v2, s30, s31 op_sel:[1,0]",
            lane % 2 == 0 ? 101 + lane : 1000 + lane),
      LANES(rotation + kOnlyEven + "v_permlane16_b32 v1, v2, s30, s31 op_sel:[0,1]",
            lane % 2 == 0 ? 0 : 1000 + lane),
      LANES("v_permlane64_b32 v1, v2", lanes == 64 ? 100 + (lane ^ 32) : 1000 + lane),
      LANES("v_mul_u32_u24 v3, 12, v0 | ds_bpermute_b32 v1, v3, v2 offset:8",
            inHalf(lane, 3 * lane + 2)),
      LANES(kOnlyEven + "ds_bpermute_b32 v1, v3, v2 offset:4", lane % 2 == 0 ? 0 : 1000 + lane),
      LANES("v_lshlrev_b32 v3, 2, v0 | ds_permute_b32 v1, v3, v2 offset:20",
            inHalf(lane, lane + 27)),
      LANES("ds_swizzle_b32 v1, v2 offset:swizzle(QUAD_PERM,3,3,0,1)",
            100 + lane / 4 * 4 + std::array{3, 3, 0, 1}[lane % 4]),
      LANES("ds_swizzle_b32 v1, v2 offset:swizzle(REVERSE,8)", 100 + (lane ^ 7)),
      LANES("ds_swizzle_b32 v1, v2 offset:swizzle(BROADCAST,16,5)", 100 + lane / 16 * 16 + 5),
      LANES("ds_swizzle_b32 v1, v2 offset:0xc420", inHalf(lane, lane + 31)),
      LANES("ds_swizzle_b32 v1, v2 offset:0xe000", inHalf(lane, reverseBits(lane, 5))),
  });
}

TEST_P(Lanes, FeedDataParallelPrimitives) {
  checkLanes({
      LANES("v_mov_b32 v1, v2 quad_perm:[1,0,3,2]", 100 + (lane ^ 1)),
      LANES("v_mov_b32 v1, v2 row_shl:3", lane % 16 < 13 ? 103 + lane : 1000 + lane),
      LANES("v_add_nc_u32 v1, v2, v0 row_shr:2 bound_ctrl:1",
            (lane % 16 >= 2 ? 98 + lane : 0) + lane),
      LANES("v_mov_b32 v1, v2 row_ror:5", 100 + lane / 16 * 16 + (lane + 11) % 16),
      LANES("v_mov_b32 v1, v2 row_mirror", 100 + lane / 16 * 16 + 15 - lane % 16),
      LANES("v_mov_b32 v1, v2 row_half_mirror", 100 + lane / 8 * 8 + 7 - lane % 8),
      LANES("v_mov_b32 v1, v2 row_share:6 row_mask:0x9 bank_mask:0x2",
            lane / 16 % 3 == 0 && lane / 4 % 4 == 1 ? 106 + lane / 16 * 16 : 1000 + lane),
      LANES(kOnlyEven + "v_mov_b32 v1, v2 row_xmask:1", 1000 + lane),
      LANES(kOnlyEven + "v_mov_b32 v1, v2 row_xmask:1 fi:1",
            lane % 2 == 0 ? 101 + lane : 1000 + lane),
      LANES("v_add3_u32_e64_dpp v1, v2, v0, 4 row_xmask:9", 104 + (lane ^ 9) + lane),
      LANES("v_mov_b16 v1.h, v2.l row_shl:15",
            (lane % 16 == 0 ? (115 + lane) << 16 : 0) + 1000 + lane),
      LANES("v_cvt_f32_u32 v3, v2 | v_add_f32_dpp v3, -v3, v3 row_mirror | v_cvt_i32_f32 v1, v3",
            2 * (lane % 16) - 15),
      LANES("v_cmp_ne_u32 VCC, v2, v0 row_shr:1 | v_cndmask_b32 v1, 0, 1, VCC", lane % 16 != 0),
      LANES("v_mov_b32 v1, v2 dpp8:[7,6,5,4,3,2,1,0]", 100 + (lane ^ 7)),
      LANES(kOnlyEven + "v_mov_b32 v1, v2 dpp8:[1,1,1,1,2,2,2,2]", lane % 2 != 0 ? 1000 + lane
                                                                   : lane % 8 < 4
                                                                       ? 0
                                                                       : 102 + lane / 8 * 8),
  });
}

/// A[i][k] is (i + k) % 8, B[k][j] is (2k + j) % 8 - `bias`, and C is 1.
int product(unsigned row, unsigned column, int bias) {
  int sum = 1;
  for (unsigned k = 0; k < 16; ++k) sum += (row + k) % 8 * ((2 * k + column) % 8 - bias);
  return sum;
}

/// Puts A in v[24:31] and B in v[32:39]. `convert` turns the integer in v3 into an element.
std::string matrices(unsigned bits, const char* convert, int bias) {
  std::string code;
  for (const unsigned step : {1, 2}) {
    for (unsigned k = 0; k < 16; ++k) {
      code += fmt::format(
          "v_add_nc_u32 v3, {0}, v0 | v_and_b32 v3, 7, v3 | v_subrev_nc_u32 v3, {1}, v3 | {2} | "
          "v_alignbit_b32 v{3}, v3, v{3}, {4} | ",
          step * k, (step - 1) * bias, convert, 16 + 8 * step + k * bits / 32, bits);
    }
  }
  return code;
}

TEST_P(Lanes, MultiplyMatricesTogether) {
  const std::string halves = matrices(16, "v_cvt_f16_i16 v3.l, v3.l", 3);
  const std::string bfloats = matrices(16, "v_cvt_f32_i32 v3, v3 | v_lshrrev_b32 v3, 16, v3", 3);
  for (const unsigned size : {32, 64}) {
    const auto wmma = [&](const char* name, const char* operands) {
      return fmt::format("v_wmma_{} v[40:{}], {} | ", name, size == 32 ? 47 : 43, operands);
    };
    const auto element = [](unsigned lane, unsigned lanes, unsigned index, int bias) {
      return product(index * lanes / 16 + lane / 16, lane % 16, bias);
    };
    checkLanes(
        {
            LANES(halves + wmma("f32_16x16x16_f16", "v[24:31], v[32:39], 1.0") +
                      "v_cvt_i32_f32 v1, v43",
                  element(lane, lanes, 3, 3)),
            LANES(wmma("f16_16x16x16_f16", "v[24:31], v[32:39], 1.0 op_sel:[0,0,1]") +
                      "v_cvt_f32_f16 v1, v41.h | v_cvt_i32_f32 v1, v1",
                  element(lane, lanes, 1, 3)),
            LANES(bfloats + wmma("f32_16x16x16_bf16", "v[24:31], v[32:39], 1.0") +
                      "v_cvt_i32_f32 v1, v40",
                  element(lane, lanes, 0, 3)),
            LANES(matrices(8, "v_nop", 5) +
                      wmma("i32_16x16x16_iu8", "v[24:27], v[32:35], 1 neg_lo:[0,1,0]") +
                      "v_mov_b32 v1, v42",
                  element(lane, lanes, 2, 5)),
        },
        "", {size});
  }
}

}  // namespace
}  // namespace lockstep::amdgpu
