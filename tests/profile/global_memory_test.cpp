// Counts are requests, sectors and bytes.
#include <fmt/core.h>

#include <random>
#include <set>

#include "profile/fixture.h"

namespace lockstep::profile {
namespace {

using testing::ElementsAre;

GlobalCounts strided(std::string_view load, unsigned stride, unsigned offset = 0) {
  return profilePtx(
             fmt::format("mad.wide.u32 %d0, %t, {}, %a; {}, [%d0+{}];", stride, load, offset))
      .counters.globalLoad;
}

TEST(GlobalMemory, CountsTheSectorsThatAWaveTouches) {
  EXPECT_THAT(valuesOf(strided("ld.global.u32 %r0", 4)), ElementsAre(1, 4, 128));
  EXPECT_THAT(valuesOf(strided("ld.global.u32 %r0", 4, 4)), ElementsAre(1, 5, 128));
  EXPECT_THAT(valuesOf(strided("ld.global.u32 %r0", 8)), ElementsAre(1, 8, 128));
  EXPECT_THAT(valuesOf(strided("ld.global.u32 %r0", 1024)), ElementsAre(1, 32, 128));
  EXPECT_THAT(valuesOf(strided("ld.global.u32 %r0", 0)), ElementsAre(1, 1, 4));
  EXPECT_THAT(valuesOf(strided("ld.global.u8 %h0", 1)), ElementsAre(1, 1, 32));
  EXPECT_THAT(valuesOf(strided("ld.global.v2.u64 {%d1, %d2}", 16)), ElementsAre(1, 16, 512));
}

TEST(GlobalMemory, FollowsOnePatternAsItSlidesOverSectors) {
  // Of eight steps of a word, one is aligned and takes 4 sectors, and seven take 5.
  const ProfiledKernel kernel = profilePtx(
      "mad.wide.u32 %d0, %t, 4, %a; mov.u32 %r1, 0; next: ld.global.u32 %r0, [%d0];"
      "add.u64 %d0, %d0, 4; add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, 8; @%p0 bra next;");
  EXPECT_THAT(valuesOf(kernel.counters.globalLoad), ElementsAre(8, 39, 1024));
  EXPECT_EQ(at(kernel, "ld.global").sample->cost, 5);
  EXPECT_EQ(at(kernel, "ld.global").sample->offsets[3], 16);
}

TEST(GlobalMemory, LeavesOutLanesWhoseGuardIsFalse) {
  const ProfiledKernel kernel = profilePtx(
      "mad.wide.u32 %d0, %t, 32, %a; setp.lt.u32 %p0, %t, 3; @%p0 st.global.u32 [%d0], %t;",
      {.block = {64}});
  EXPECT_THAT(valuesOf(kernel.counters.globalStore), ElementsAre(1, 3, 12));
  EXPECT_EQ(kernel.counters.branches, 0);
}

TEST(GlobalMemory, SortsGenericAddressesBySpace) {
  const Counters counters =
      profilePtx(
          "cvta.shared.u64 %d1, shared; cvta.local.u64 %d2, local; setp.lt.u32 %p0, %t, 16;"
          "setp.lt.u32 %p1, %t, 24; selp.b64 %d0, %a, %d1, %p0; mad.wide.u32 %d0, %t, 128, %d0;"
          "selp.b64 %d0, %d0, %d2, %p1; ld.u32 %r0, [%d0];")
          .counters;
  EXPECT_THAT(valuesOf(counters.globalLoad), ElementsAre(1, 16, 64));
  EXPECT_THAT(valuesOf(counters.sharedLoad), ElementsAre(1, 8, 7));
  EXPECT_THAT(valuesOf(counters.localLoad), ElementsAre(1, 1, 32));
}

TEST(GlobalMemory, InterleavesTheLanesOfLocalMemory) {
  const Counters counters =
      profilePtx(
          "st.local.v2.u32 [local+8], {%t, %t}; mov.u64 %d0, local; mad.wide.u32 %d0, %t, 4, %d0;"
          "ld.local.u32 %r0, [%d0];")
          .counters;
  EXPECT_THAT(valuesOf(counters.localStore), ElementsAre(1, 8, 256));
  EXPECT_THAT(valuesOf(counters.localLoad), ElementsAre(1, 32, 128));
}

TEST(GlobalMemory, CountsLanesThatUpdateOneAddress) {
  const Counters counters =
      profilePtx("and.b32 %r0, %t, 3; mad.wide.u32 %d0, %r0, 4, %a; red.global.add.u32 [%d0], 1;")
          .counters;
  EXPECT_THAT(valuesOf(counters.globalAtomic), ElementsAre(1, 1, 16));
  EXPECT_EQ(counters.atomicCollisions, 28);
}

TEST(GlobalMemory, KeepsParametersAndConstantsApart) {
  const Counters counters =
      profilePtx("ld.const.u32 %r0, [table];", {.before = ".const .u32 table[4];"}).counters;
  EXPECT_EQ(counters.globalLoad.requests, 0);
  EXPECT_EQ(counters.constantLoadRequests, 1);
}

TEST(GlobalMemory, TakesAMatrixLoadAsOneRequest) {
  // Sixteen rows of 32 bytes, 128 bytes apart.
  const ProfiledKernel kernel = profilePtx(
      "wmma.load.a.sync.aligned.row.m16n16k16.global.f16 {%r0,%r1,%r2,%r3,%r4,%r5,%r6,%r7}, [%a], "
      "64;");
  EXPECT_THAT(valuesOf(kernel.counters.globalLoad), ElementsAre(1, 16, 512));
}

TEST(GlobalMemory, TakesAPartialAsynchronousCopyAsOneRequest) {
  // Lane t copies min(t, 16) bytes: 0 + 1 + ... + 15 + 16 * 16.
  const Counters counters =
      profilePtx(
          "mad.wide.u32 %d0, %t, 16, %a; mov.u32 %r0, shared; mad.lo.u32 %r0, %t, 16, %r0;"
          "min.u32 %r1, %t, 16; cp.async.ca.shared.global [%r0], [%d0], 16, %r1; "
          "cp.async.wait_all; bar.sync 0;")
          .counters;
  EXPECT_THAT(valuesOf(counters.globalLoad), ElementsAre(1, 16, 376));
  EXPECT_THAT(valuesOf(counters.sharedStore), ElementsAre(1, 4, 0));
}

TEST(GlobalMemory, CountsWholeWavesOfEitherSizeOnRdna3) {
  for (const unsigned lanes : {32, 64}) {
    const ProfiledKernel kernel = profileRdna3(
        "v_lshlrev_b32 v1, 2, v0 | global_load_b32 v2, v1, s[4:5] offset:2 | "
        "v_mul_u32_u24 v1, 12, v0 | global_store_b96 v1, v[2:4], s[6:7] | "
        "s_mov_MASK EXEC, 0 | global_load_b32 v2, v1, s[4:5]",
        {.block = {lanes}, .lanes = lanes});
    EXPECT_THAT(valuesOf(kernel.counters.globalLoad), ElementsAre(1, lanes / 8 + 1, 4 * lanes));
    EXPECT_THAT(valuesOf(kernel.counters.globalStore), ElementsAre(1, 12 * lanes / 32, 12 * lanes));
    EXPECT_EQ(kernel.counters.constantLoadRequests, 1);
  }
}

TEST(GlobalMemory, TakesAnAtomicThatIsEmulatedByRetriesAsOneRequest) {
  const Counters counters =
      profileRdna3(
          "v_mov_b32 v1, 0 | v_mov_b32 v2, 1 | global_atomic_csub_u32 v3, v1, v2, s[4:5] glc",
          {.words = {100}})
          .counters;
  EXPECT_THAT(valuesOf(counters.globalAtomic), ElementsAre(1, 1, 4));
  EXPECT_EQ(counters.atomicCollisions, 31);
}

TEST(GlobalMemory, AgreesWithSetsOfBytesOnRandomAddresses) {
  constexpr unsigned kWaves = 128;
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the same input each time
  Setting setting{.block = {64}, .grid = {kWaves}, .lanes = 64};
  uint64_t sectors = 0;
  uint64_t bytes = 0;
  for (unsigned wave = 0; wave < kWaves; ++wave) {
    const uint32_t spread = 16 << random() % 12;
    std::set<uint32_t> touchedBytes;
    std::set<uint32_t> touchedSectors;
    for (unsigned lane = 0; lane < 64; ++lane) {
      const uint32_t address = setting.words.emplace_back(random() % spread);
      for (uint32_t byte = address; byte < address + 8 && address % 5 != 0; ++byte) {
        touchedBytes.insert(byte);
        touchedSectors.insert(byte / 32);
      }
      if (address % 5 == 0) setting.words.back() = ~0U;
    }
    sectors += touchedSectors.size();
    bytes += touchedBytes.size();
  }
  const ProfiledKernel kernel = profileRdna3(
      "v_lshl_add_u32 v1, s2, 6, v0 | v_lshlrev_b32 v1, 2, v1 | global_load_b32 v1, v1, s[4:5] | "
      "v_cmpx_ne_u32 -1, v1 | global_store_b64 v1, v[2:3], s[6:7]",
      setting);
  EXPECT_THAT(valuesOf(kernel.counters.globalStore), ElementsAre(kWaves, sectors, bytes));
}

}  // namespace
}  // namespace lockstep::profile
