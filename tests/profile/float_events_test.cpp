#include <fmt/core.h>

#include "profile/fixture.h"

namespace lockstep::profile {
namespace {

using testing::ElementsAre;

/// Each as its kind, its mnemonic, its threads and the first of them.
std::vector<std::string> eventsOf(const ProfiledKernel& kernel) {
  std::vector<std::string> events;
  for (const FloatEvent& event : kernel.floatEvents) {
    const std::string& text = kernel.instructions[event.instruction].text;
    events.push_back(fmt::format("{} {} {} {}", event.kind, text.substr(0, text.find(' ')),
                                 event.threads, event.thread[0]));
  }
  return events;
}

TEST(FloatEvents, NameWhereEachKindFirstAppearsAndNotWhereItSpreads) {
  // 1 / (t - 37) is infinite in one thread, and that minus itself a NaN. 2^-126 / 2 is a denormal.
  const ProfiledKernel kernel = profilePtx(
      "cvt.rn.f32.u32 %r0, %t; sub.f32 %r0, %r0, 37.0; rcp.rn.f32 %r1, %r0; add.f32 %r2, %r1, %r1;"
      "sub.rn.f32 %r3, %r1, %r2; add.f32 %r3, %r3, %r3; mov.f32 %r4, 0f00800000;"
      "mul.f32 %r4, %r4, 0.5;",
      {.block = {64}, .grid = {3}});
  EXPECT_THAT(eventsOf(kernel), ElementsAre("denormal mul.f32 192 0", "infinity rcp.rn.f32 3 37",
                                            "nan sub.rn.f32 3 37"));
}

TEST(FloatEvents, IgnoreIdleLanesIntegersAndFlushedResults) {
  EXPECT_THAT(eventsOf(profilePtx("setp.eq.u32 %p0, %t, 0; cvt.rn.f32.u32 %r0, %t; @%p0 bra done;"
                                  "rcp.rn.f32 %r1, %r0; mul.ftz.f32 %r1, %r1, 0f00800000;"
                                  "done: sub.s32 %r2, 0, %t; cvt.rzi.s32.f32 %r3, %r0;")),
              ElementsAre());
}

TEST(FloatEvents, AreFoundInEveryFormat) {
  // A half overflows at 65520, so 10000 t does from t = 7.
  EXPECT_THAT(eventsOf(profilePtx("cvt.rn.f32.u32 %r0, %t; mul.f32 %r0, %r0, 10000.0;"
                                  "cvt.rn.f16x2.f32 %r1, %r0, %c; cvt.rn.f64.u32 %d0, %t;"
                                  "div.rn.f64 %d0, %d0, %d0;")),
              ElementsAre("infinity cvt.rn.f16x2.f32 25 7", "nan div.rn.f64 1 0"));
  EXPECT_THAT(eventsOf(profileRdna3("v_subrev_nc_u32 v1, 40, v0 | v_cvt_f64_i32 v[2:3], v1 | "
                                    "v_rcp_f64 v[4:5], v[2:3] | v_cvt_f16_i16 v6, v1 | "
                                    "v_sqrt_f16 v6, v6",
                                    {.block = {64}, .lanes = 64})),
              ElementsAre("infinity v_rcp_f64_e32 1 40", "nan v_sqrt_f16_e32 40 0"));
}

TEST(FloatEvents, TellTheHalvesOfAVopdPairApart) {
  EXPECT_THAT(eventsOf(profileRdna3("v_cvt_f32_u32 v1, v0 | "
                                    "v_dual_mov_b32 v2, -1 :: v_dual_mul_f32 v3, 0x7f000000, v1")),
              ElementsAre("infinity v_dual_mov_b32 30 2"));
}

TEST(FloatEvents, PassOverWhatTheSameLineSelectsAway) {
  const auto guardedReciprocal = [](unsigned lineOfChoice, unsigned avoided) {
    return eventsOf(profilePtx(
        fmt::format(".loc 1 1 1 | cvt.rn.f32.u32 %r0, %t; setp.ne.u32 %p0, %t, {}; | .loc 1 2 1 | "
                    "rcp.rn.f32 %r1, %r0; | .loc 1 {} 1 | selp.b32 %r1, %r1, 0, %p0;"
                    "st.global.b32 [%a], %r1;",
                    avoided, lineOfChoice)));
  };
  EXPECT_THAT(guardedReciprocal(2, 0), ElementsAre());
  EXPECT_THAT(guardedReciprocal(2, 1), ElementsAre("infinity selp.b32 1 0"));
  EXPECT_THAT(guardedReciprocal(3, 0), ElementsAre("infinity rcp.rn.f32 1 0"));
}

TEST(Approximations, CarryTheirManualsBounds) {
  const ProfiledKernel ptx = profilePtx(
      "ex2.approx.f32 %r0, %t; rcp.approx.ftz.f32 %r0, %t; div.full.f32 %r0, %t, %t;"
      "sqrt.rn.f32 %r0, %t;");
  EXPECT_EQ(at(ptx, "ex2").errorBound, "2 ULP");
  EXPECT_EQ(at(ptx, "rcp").errorBound, "1 ULP");
  EXPECT_EQ(at(ptx, "div").errorBound, "2 ULP");
  EXPECT_EQ(at(ptx, "sqrt").errorBound, "");
  const ProfiledKernel rdna3 = profileRdna3("v_exp_f32 v1, v0 | v_rsq_f64 v[2:3], v[0:1]");
  EXPECT_EQ(at(rdna3, "v_exp").errorBound, "1 ULP");
  EXPECT_EQ(at(rdna3, "v_rsq").errorBound, "2^29 ULP");
}

}  // namespace
}  // namespace lockstep::profile
