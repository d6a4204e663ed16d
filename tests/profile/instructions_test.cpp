#include <fmt/core.h>

#include "profile/fixture.h"

namespace lockstep::profile {
namespace {

using testing::ElementsAre;

std::array<uint64_t, 3> branchesOf(const Counters& counters) {
  return {counters.branches, counters.divergentBranches, counters.idleLanes};
}

TEST(Instructions, AreCountedByKindInEachWave) {
  // With the fixture's two parameters, two moves and return, in one whole wave and 8 lanes.
  const Counters counters =
      profilePtx(
          "fma.rn.f32 %r0, %t, %t, %t; add.f64 %d0, %a, %a; mul.f16x2 %r1, %t, %t;"
          "sqrt.approx.f32 %r1, %r0; bar.sync 0; activemask.b32 %r2; st.global.u32 [%a], %r2;",
          {.block = {40}})
          .counters;
  const InstructionMix& mix = counters.mix;
  EXPECT_THAT((std::array{mix.integer, mix.floating, mix.special, mix.memory, mix.crossLane,
                          mix.control, mix.wait}),
              ElementsAre(8, 6, 2, 2, 2, 2, 2));
  EXPECT_EQ(counters.instructions, 24);
  EXPECT_EQ(counters.activeLanes, 12 * 40);
  EXPECT_THAT((std::array{counters.halfFlops, counters.singleFlops, counters.doubleFlops}),
              ElementsAre(80, 120, 40));
}

TEST(Instructions, AreScalarOrVectorOnRdna3) {
  const Counters counters =
      profileRdna3(
          "s_mov_b32 exec_lo, 0xff | v_dual_fmac_f32 v2, v0, v1 :: v_dual_mul_f32 v3, v1, v2 | "
          "v_pk_fma_f16 v4, v0, v0, v0 | v_cvt_f32_u32 v5, v0 | s_mov_b32 exec_lo, -1 | "
          "v_wmma_f32_16x16x16_f16 v[8:15], v[16:23], v[24:31], v[8:15]")
          .counters;
  EXPECT_EQ(counters.scalarInstructions, 5);
  EXPECT_EQ(counters.vectorInstructions, 4);
  EXPECT_EQ(counters.activeLanes, 3 * 8 + 32);
  EXPECT_THAT((std::array{counters.halfFlops, counters.singleFlops, counters.matrixFlops}),
              ElementsAre(4 * 8, 3 * 8, 2 * 16 * 16 * 16));
}

TEST(Instructions, OfTensorCoresCountTheirShape) {
  const Counters counters =
      profilePtx(
          "mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%r0,%r1,%r2,%r3}, {%t,%t}, {%t},"
          "{%c,%c,%c,%c};")
          .counters;
  EXPECT_EQ(counters.mix.matrix, 1);
  EXPECT_EQ(counters.matrixFlops, 2 * 16 * 8 * 8);
}

TEST(Instructions, AddUpBySourceLine) {
  const ProfiledKernel kernel = profilePtx(
      ".loc 1 7 1 | add.u32 %r0, %t, 1; | .loc 1 3 1 | add.u32 %r0, %t, 2; | .loc 1 7 9 | ");
  ASSERT_EQ(kernel.lines.size(), 3);
  const auto summary = [&](size_t index) {
    return std::pair(kernel.lines[index].line, kernel.lines[index].counters.instructions);
  };
  EXPECT_THAT((std::array{summary(0), summary(1), summary(2)}),
              ElementsAre(std::pair(0, 4), std::pair(3, 1), std::pair(7, 2)));
}

TEST(Branches, ChargeBothSidesIdleLanesToTheirBranch) {
  // The first wave splits: 8 lanes run three instructions, and 24 run one.
  const ProfiledKernel kernel = profilePtx(
      "setp.ge.u32 %p0, %t, 8; @%p0 bra other; add.u32 %r0, %t, 1; add.u32 %r0, %r0, 1; bra done;"
      "other: sub.u32 %r0, %t, 1; done: st.global.u32 [%a], %r0;",
      {.block = {64}});
  EXPECT_THAT(branchesOf(kernel.counters), ElementsAre(2, 1, 3 * 24 + 8));
  EXPECT_EQ(at(kernel, "bra other").sample->takenMask, 0xffffff00);
  EXPECT_EQ(at(kernel, "st.global").counters.instructions, 2);
}

TEST(Branches, OfALoopDivergeOnEachTripThatSomeLanesLeave) {
  // Lane t makes t + 1 trips of three instructions.
  const ProfiledKernel kernel = profilePtx(
      "mov.u32 %r0, 0; next: add.u32 %r0, %r0, 1; setp.le.u32 %p0, %r0, %t; @%p0 bra next;"
      "st.global.u32 [%a], %r0;");
  EXPECT_THAT(branchesOf(kernel.counters), ElementsAre(32, 31, 3 * (31 * 32 / 2)));
}

TEST(Branches, ThatNestKeepTheirOwnIdleLanes) {
  const ProfiledKernel kernel = profilePtx(
      "setp.ge.u32 %p0, %t, 16; setp.ge.u32 %p1, %t, 4; @%p0 bra done; @%p1 bra inner;"
      "add.u32 %r0, %t, 1; inner: add.u32 %r1, %t, 1; done: st.global.u32 [%a], %t;");
  EXPECT_THAT(branchesOf(at(kernel, "bra done").counters), ElementsAre(1, 1, 3 * 16));
  EXPECT_THAT(branchesOf(at(kernel, "bra inner").counters), ElementsAre(1, 1, 12));
}

TEST(Branches, ThroughATableOrAPointerDivergeOnce) {
  const ProfiledKernel table = profilePtx(
      "and.b32 %r0, %t, 3; ways: .branchtargets w0, w1, w2, w3; brx.idx %r0, ways;"
      "w0: add.u32 %r1, %t, 1; w1: add.u32 %r1, %t, 2; w2: add.u32 %r1, %t, 3;"
      "w3: st.global.u32 [%a], %t;",
      {.block = {64}});
  EXPECT_THAT(branchesOf(table.counters), ElementsAre(2, 2, 2 * (24 + 16 + 8)));

  const ProfiledKernel pointer = profilePtx(
      "setp.lt.u32 %p0, %t, 8; mov.u64 %d0, f; mov.u64 %d1, g; selp.b64 %d0, %d0, %d1, %p0;"
      "shape: .callprototype _ (); call %d0, (), shape; st.global.u32 [%a], %t;",
      {.block = {64}, .before = ".func f() { ret; } .func g() { ret; }"});
  EXPECT_THAT(branchesOf(pointer.counters), ElementsAre(2, 1, 24 + 8));
}

TEST(Branches, OnRdna3AreWhereExecNarrows) {
  for (const unsigned lanes : {32, 64}) {
    const std::string saved = lanes == 32 ? "s8" : "s[8:9]";
    const ProfiledKernel kernel = profileRdna3(
        fmt::format("v_cmp_gt_u32 VCC, 8, v0 | s_and_saveexec_MASK {0}, VCC | "
                    "s_xor_MASK {0}, EXEC, {0} | s_cbranch_execz other | v_mov_b32 v1, 1 | "
                    "v_mov_b32 v2, 1 | other: | s_and_not1_saveexec_MASK {0}, {0} | "
                    "v_mov_b32 v1, 2 | s_or_MASK EXEC, EXEC, {0} | s_cmp_eq_u32 s2, 0 | "
                    "s_cbranch_scc1 done | done: | v_mov_b32 v3, v1",
                    saved),
        {.block = {2 * lanes}, .lanes = lanes});
    EXPECT_THAT(branchesOf(kernel.counters), ElementsAre(4, 1, 2 * (lanes - 8) + 8));
    EXPECT_EQ(at(kernel, "s_and_saveexec").sample->takenMask, 0xff);
  }
}

TEST(Waterfalls, TakeATripForEachDistinctValue) {
  const ProfiledKernel kernel = profileRdna3(
      "v_lshrrev_b32 v1, 3, v0 | s_mov_b32 s8, exec_lo | next: | v_readfirstlane_b32 s9, v1 | "
      "v_cmp_eq_u32 vcc_lo, s9, v1 | s_and_saveexec_b32 s10, vcc_lo | v_mov_b32 v2, s9 | "
      "s_xor_b32 exec_lo, exec_lo, s10 | s_cbranch_execnz next | s_mov_b32 exec_lo, s8",
      {.block = {48}});
  EXPECT_EQ(kernel.counters.waterfallLoops, 2);
  EXPECT_EQ(at(kernel, "v_readfirstlane").counters.waterfallTrips, 4 + 2);
}

TEST(Waterfalls, AreNotJustAnyLoopThatReadsALane) {
  const ProfiledKernel kernel = profileRdna3(
      "next: | v_readfirstlane_b32 s9, v0 | v_subrev_nc_u32 v0, 1, v0 | v_cmpx_lt_i32 0, v0 | "
      "s_cbranch_execnz next");
  EXPECT_EQ(kernel.counters.waterfallTrips, 0);
}

}  // namespace
}  // namespace lockstep::profile
