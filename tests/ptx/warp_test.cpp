#include "ptx/kernel_fixture.h"

namespace lockstep::ptx {
namespace {

class Warp : public KernelTest {};
LOCKSTEP_TEST_ON_EACH_ENGINE(Warp);

TEST_P(Warp, ShufflesStayInTheirSegments) {
  // The control operand is (32 - width) << 8, with 31 below it for all modes but up.
  const std::string markOutOfRange = "@!p1 add.u32 r0, r0, 100;";
  expectPerThread("shfl.sync.up.b32 r0|p1, tid, 3, 0x1800, -1;" + markOutOfRange, 32,
                  [](uint32_t lane) { return lane % 8 >= 3 ? lane - 3 : lane + 100; });
  expectPerThread("shfl.sync.down.b32 r0|p1, tid, 3, 0x101f, -1;" + markOutOfRange, 32,
                  [](uint32_t lane) { return lane % 16 < 13 ? lane + 3 : lane + 100; });
  expectPerThread("shfl.sync.bfly.b32 r0|p1, tid, 8, 0x181f, -1;" + markOutOfRange, 32,
                  [](uint32_t lane) { return (lane & 8) != 0 ? lane - 8 : lane + 100; });
  expectPerThread("mul.lo.u32 r1, tid, 7; shfl.sync.idx.b32 r0, tid, r1, 0x1c1f, -1;", 64,
                  [](uint32_t thread) { return thread / 4 * 4 + thread * 7 % 4; });
}

TEST_P(Warp, AShuffleFromAnAbsentLaneGivesZero) {
  expectPerThread("add.u32 r1, tid, 1; shfl.sync.down.b32 r0, r1, 2, 31, -1;", 5,
                  [](uint32_t lane) { return lane < 3 ? lane + 3 : 0; });
}

TEST_P(Warp, LanesMeetFromDifferentPlaces) {
  expectPerThread(R"(
    and.b32 r1, tid, 1; setp.eq.u32 p1, r1, 0; @p1 bra even;
    add.u32 r2, tid, 100; shfl.sync.bfly.b32 r0, r2, 1, 31, -1; bra end;
    even: add.u32 r3, tid, 200; shfl.sync.bfly.b32 r0, r3, 1, 31, -1;
    end:)",
                  32, [](uint32_t lane) { return lane % 2 == 0 ? lane + 101 : lane + 199; });
}

TEST_P(Warp, CollectivesKeepToEachLanesMask) {
  // Each half of the warp names itself.
  const std::string halves =
      "and.b32 r9, tid, 16; shl.b32 r9, 0xffff, r9; setp.lt.u32 p1, tid, 20;";
  const auto perHalf = [](uint32_t low, uint32_t high) {
    return [=](uint32_t lane) { return lane < 16 ? low : high; };
  };
  const std::string toWord = "selp.u32 r0, 1, 0, p0;";
  expectPerThread(halves + "vote.sync.ballot.b32 r0, p1, r9;", 32, perHalf(0xffff, 0xf0000));
  expectPerThread(halves + "vote.sync.all.pred p0, p1, r9;" + toWord, 32, perHalf(1, 0));
  expectPerThread(halves + "vote.sync.any.pred p0, !p1, r9;" + toWord, 32, perHalf(0, 1));
  expectPerThread(halves + "vote.sync.uni.pred p0, !p1, r9;" + toWord, 32, perHalf(1, 0));
  expectPerThread(halves + "redux.sync.add.u32 r0, tid, r9;", 32, perHalf(120, 376));
  expectPerThread(halves + "sub.s32 r1, 20, tid; redux.sync.min.s32 r0, r1, r9;", 32,
                  perHalf(5, s32(-11)));
  expectPerThread(halves + "selp.b64 d1, 1, 0x100000001, p1; match.all.sync.b64 r0|p0, d1, r9;", 32,
                  perHalf(0xffff, 0));
  expectPerThread(halves + "elect.sync r0|p0, r9; @p0 add.u32 r0, r0, 100;", 32,
                  [](uint32_t lane) { return (lane & 16) + (lane % 16 == 0 ? 100 : 0); });
  expectPerThread(halves + "and.b32 r1, tid, 1; match.any.sync.b32 r0, r1, r9;", 32,
                  [](uint32_t lane) { return 0x5555U << (lane & 17); });
}

TEST_P(Warp, ActiveMaskFollowsTheGuard) {
  expectPerThread("mov.u32 r0, 0; setp.lt.u32 p1, tid, 3; @p1 activemask.b32 r0; bar.warp.sync -1;",
                  8, [](uint32_t lane) { return lane < 3 ? 7 : 0; });
}

TEST_P(Warp, BarriersOrderAndCount) {
  expectPerThread(R"(
    .shared .u32 s[70]; mov.u32 r1, s; mad.lo.u32 r2, tid, 4, r1; st.shared.u32 [r2], tid;
    bar.sync 0;
    mad.lo.s32 r2, tid, -4, r1; ld.shared.u32 r0, [r2+276];)",
                  70, [](uint32_t thread) { return 69 - thread; });
  expectPerThread(R"(
    setp.lt.u32 p1, tid, 50; bar.red.popc.u32 r0, 0, !p1;
    setp.lt.u32 p2, tid, 70; barrier.cta.red.and.aligned.pred p2, 1, p2; @p2 add.u32 r0, r0, 100;
    bar.red.and.pred p2, 1, p1; @p2 add.u32 r0, r0, 200;
    bar.red.or.pred p2, 1, p1; @p2 add.u32 r0, r0, 400;)",
                  70, [](uint32_t) { return 520; });
}

TEST_P(Warp, AProducerArrivesWithoutWaiting) {
  expectPerThread(R"(
    .shared .u32 s; mov.u32 r0, 0; setp.ge.u32 p1, tid, 32;
    @p1 st.shared.u32 [s], 5; @p1 bar.arrive 3, 64;
    @!p1 bar.sync 3, 64; @!p1 ld.shared.u32 r0, [s];)",
                  64, [](uint32_t thread) { return thread < 32 ? 5 : 0; });
}

TEST_P(Warp, AnMbarrierGoesThroughItsPhases) {
  // The second warp drops out after the first phase.
  expectPerThread(R"(
    .shared .b64 barrier; .shared .u32 count;
    setp.eq.u32 p1, tid, 0; @p1 mbarrier.init.shared.b64 [barrier], 64; @p1 st.shared.u32 [count], 0; bar.sync 0;
    red.shared.add.u32 [count], 1; mov.u32 r0, 0;
    setp.ge.u32 p2, tid, 32; @p2 mbarrier.arrive_drop.shared.b64 _, [barrier]; @p2 bra end;
    mbarrier.arrive.shared.b64 d1, [barrier];
    first: mbarrier.test_wait.shared.b64 p1, [barrier], d1; @!p1 bra first;
    ld.shared.u32 r0, [count];
    cvta.shared.u64 d2, barrier; cp.async.mbarrier.arrive.noinc.b64 [d2];
    second: mbarrier.test_wait.parity.b64 p1, [d2], 1; @!p1 bra second;
    end:)",
                  64, [](uint32_t thread) { return thread < 32 ? 64 : 0; });
  expectCases(
      {{".shared .b64 m; mbarrier.init.shared.b64 [m], 9; mbarrier.arrive.shared.b64 _, [m];"
        "mbarrier.arrive.noComplete.shared.b64 d8, [m], 3; mbarrier.pending_count.b64 r0, d8;"
        "mbarrier.inval.shared.b64 [m]",
        {},
        8}});
}

}  // namespace
}  // namespace lockstep::ptx
