// Counts are accesses and hits.
#include "tools/profile/cache.h"

#include <fmt/core.h>

#include <list>
#include <random>

#include "profile/fixture.h"

namespace lockstep::profile {
namespace {

using testing::ElementsAre;
using Policy = Cache::Policy;

Cache withSets(uint32_t sets, uint32_t ways, bool sectored = false) {
  return {{.bytes = sets * ways * kLineBytes, .ways = ways, .sectored = sectored}, 1};
}

bool hits(Cache& cache, uint32_t number, Policy policy = Policy::Keep) {
  Line line{number};
  CacheCounts counts;
  return cache.read(0, {&line, 1}, policy, counts).empty();
}

unsigned hitsOfSecondSweep(Cache cache, uint32_t lines, uint32_t stride = 1) {
  unsigned count = 0;
  for (uint32_t step = 0; step < 2 * lines; ++step) count += hits(cache, step % lines * stride);
  return count;
}

TEST(Cache, HoldsExactlyItsSize) {
  EXPECT_EQ(hitsOfSecondSweep(withSets(24, 8), 192), 192);
  // One more line makes the nine of one set chase each other out.
  EXPECT_EQ(hitsOfSecondSweep(withSets(24, 8), 193), 184);
  EXPECT_EQ(hitsOfSecondSweep(withSets(24, 8), 216), 0);
}

TEST(Cache, SpreadsAStrideOverItsSets) {
  EXPECT_EQ(hitsOfSecondSweep(withSets(32, 8), 128, 32), 128);
}

TEST(Cache, AgreesWithAListOfTheLatestLines) {
  std::mt19937 random(3);  // NOLINT(bugprone-random-generator-seed): the same input each time
  for (const uint32_t ways : {4, 8, 16}) {
    Cache cache = withSets(1, ways);
    std::list<uint32_t> latest;
    for (unsigned step = 0; step < 2000; ++step) {
      const uint32_t line = random() % (2 * ways);
      ASSERT_EQ(hits(cache, line), latest.remove(line) != 0) << step;
      latest.push_front(line);
      if (latest.size() > ways) latest.pop_back();
    }
  }
}

TEST(Cache, FollowsHints) {
  Cache cache = withSets(1, 4);
  for (const uint32_t line : {0, 1, 2}) hits(cache, line);
  for (const uint32_t line : {10, 11, 12}) hits(cache, line, Policy::Stream);
  for (const uint32_t line : {0, 1, 2, 12}) EXPECT_TRUE(hits(cache, line, Policy::NoAllocate));
  EXPECT_FALSE(hits(cache, 11, Policy::NoAllocate));
  EXPECT_TRUE(hits(cache, 0, Policy::HitEvict));
  EXPECT_FALSE(hits(cache, 1, Policy::MissEvict));
  for (const uint32_t line : {0, 1, 11}) EXPECT_FALSE(hits(cache, line, Policy::NoAllocate));
  EXPECT_TRUE(hits(cache, 2));
  cache.clear();
  EXPECT_FALSE(hits(cache, 2));
}

/// One wave reads `lines` whole lines, twice over.
MemoryEstimates sweepPtx(unsigned lines, std::string_view hint = "", Dim3 grid = {}) {
  return profilePtx(
             fmt::format("mov.u32 %r1, 0; next: rem.u32 %r2, %r1, {}; mad.lo.u32 %r2, %r2, 32, %t;"
                         "mad.wide.u32 %d0, %r2, 4, %a; ld.global{}.u32 %r0, [%d0];"
                         "add.u32 %r1, %r1, 1; setp.lt.u32 %p0, %r1, {}; @%p0 bra next;",
                         lines, hint, 2 * lines),
             {.grid = grid, .bufferBytes = lines * kLineBytes})
      .counters.estimated;
}

TEST(NvidiaCaches, ServeFromL1WhatFitsThereAndElseFromL2) {
  constexpr unsigned kL1Lines = 192 * 1024 / 128;
  const MemoryEstimates fits = sweepPtx(kL1Lines);
  EXPECT_THAT(valuesOf(fits.caches[kL1Cache]), ElementsAre(8 * kL1Lines, 4 * kL1Lines));
  EXPECT_THAT(valuesOf(fits.caches[kL2Cache]), ElementsAre(4 * kL1Lines, 0));
  const MemoryEstimates twice = sweepPtx(2 * kL1Lines);
  EXPECT_THAT(valuesOf(twice.caches[kL1Cache]), ElementsAre(16 * kL1Lines, 0));
  EXPECT_THAT(valuesOf(twice.caches[kL2Cache]), ElementsAre(16 * kL1Lines, 8 * kL1Lines));
  EXPECT_EQ(twice.dramReadBytes, 2 * 192 * 1024);
}

TEST(NvidiaCaches, GiveEachOfThe108ProcessorsItsOwnL1) {
  // Blocks 108 and 109 follow blocks 0 and 1. Every block's second read hits.
  const MemoryEstimates counts = sweepPtx(1, "", {110});
  EXPECT_THAT(valuesOf(counts.caches[kL1Cache]), ElementsAre(4 * 220, 4 * 112));
  EXPECT_THAT(valuesOf(counts.caches[kL2Cache]), ElementsAre(4 * 108, 4 * 107));
}

TEST(NvidiaCaches, BypassL1WhenTold) {
  for (const char* hint : {".cg", ".volatile"}) {
    const MemoryEstimates counts = sweepPtx(1, hint);
    EXPECT_THAT(valuesOf(counts.caches[kL1Cache]), ElementsAre(8, 0));
    EXPECT_THAT(valuesOf(counts.caches[kL2Cache]), ElementsAre(8, 4));
  }
}

TEST(NvidiaCaches, FetchSectorsAndWriteEachBackOnce) {
  const MemoryEstimates counts =
      profilePtx(
          "ld.global.u32 %r0, [%a]; ld.global.u32 %r0, [%a+28]; ld.global.u32 %r0, [%a+32];"
          "st.global.u32 [%b], %t; st.global.u32 [%b+4], %t; ld.global.u32 %r0, [%b];")
          .counters.estimated;
  EXPECT_THAT(valuesOf(counts.caches[kL1Cache]), ElementsAre(4, 1));
  EXPECT_THAT(valuesOf(counts.caches[kL2Cache]), ElementsAre(3, 1));
  EXPECT_EQ(counts.dramReadBytes, 64);
  EXPECT_EQ(counts.dramWriteBytes, 32);
}

/// The hits in L0, L1, L2 and the Infinity Cache, and the lines from DRAM, when each wave reads
/// `lines` lines twice over.
std::array<uint64_t, 5> sweepRdna3(unsigned lines, std::string_view bits = "", Dim3 grid = {}) {
  const ProfiledKernel kernel = profileRdna3(
      fmt::format("s_mov_b32 s8, 0 | next: | s_and_b32 s9, s8, {} | v_lshlrev_b32 v1, 7, s9 | "
                  "global_load_b32 v2, v1, s[4:5] {} | s_add_u32 s8, s8, 1 | "
                  "s_cmp_lt_u32 s8, {} | s_cbranch_scc1 next",
                  lines - 1, bits, 2 * lines),
      {.grid = grid, .bufferBytes = lines * kLineBytes});
  const MemoryEstimates& counts = at(kernel, "global_load").counters.estimated;
  return {counts.caches[kL0Cache].hits, counts.caches[kL1Cache].hits, counts.caches[kL2Cache].hits,
          counts.caches[kInfinityCache].hits, counts.dramReadBytes / kLineBytes};
}

TEST(Rdna3Caches, ServeFromTheFirstLevelThatIsLargeEnough) {
  EXPECT_THAT(sweepRdna3(128), ElementsAre(128, 0, 0, 0, 128));        // 16 KiB
  EXPECT_THAT(sweepRdna3(1024), ElementsAre(0, 1024, 0, 0, 1024));     // 128 KiB
  EXPECT_THAT(sweepRdna3(8192), ElementsAre(0, 0, 8192, 0, 8192));     // 1 MiB
  EXPECT_THAT(sweepRdna3(65536), ElementsAre(0, 0, 0, 65536, 65536));  // 8 MiB
}

TEST(Rdna3Caches, ShareAnL1AmongEightComputeUnits) {
  EXPECT_THAT(sweepRdna3(1, "", {16}), ElementsAre(16, 14, 1, 0, 1));
}

TEST(Rdna3Caches, HonourGlcSlcAndDlc) {
  EXPECT_THAT(sweepRdna3(128, "glc"), ElementsAre(0, 0, 128, 0, 128));
  // L0 keeps what is streamed, L1 does not, and L2 only while it has room.
  EXPECT_THAT(sweepRdna3(128, "slc"), ElementsAre(128, 0, 0, 0, 128));
  EXPECT_THAT(sweepRdna3(1024, "slc"), ElementsAre(0, 0, 1024, 0, 1024));
  EXPECT_THAT(sweepRdna3(65536, "dlc"), ElementsAre(0, 0, 0, 0, 131072));
}

TEST(Rdna3Caches, ShareScalarAndInstructionLinesWithinAWgp) {
  // The code is 4 loads of 8 bytes and 22 instructions of 4: two lines of 64 bytes.
  const MemoryEstimates counts =
      profileRdna3(
          "s_load_b32 s8, s[4:5], 0 | s_load_b32 s8, s[4:5], 60 | s_load_b64 s[8:9], s[4:5], 60 | "
          ".rept 20 | s_nop 0 | .endr",
          {.grid = {4}})
          .counters.estimated;
  EXPECT_THAT(valuesOf(counts.caches[kInstructionCache]), ElementsAre(4 * 26, 4 * 26 - 2 * 2));
  // With the arguments, each block makes five accesses to three lines.
  EXPECT_THAT(valuesOf(counts.caches[kScalarCache]), ElementsAre(20, 20 - 2 * 3));
}

TEST(Rdna3Caches, MissEveryLineOfALoopThatIsTwiceTheInstructionCache) {
  const ProfiledKernel kernel = profileRdna3(
      "s_mov_b32 s8, 0 | .p2align 6 | next: | .rept 16381 | s_nop 1 | .endr | "
      "s_add_u32 s8, s8, 1 | s_cmp_lt_u32 s8, 3 | s_cbranch_scc1 next");
  const CacheCounts& counts = kernel.counters.estimated.caches[kInstructionCache];
  EXPECT_EQ(counts.accesses - counts.hits, 1 + 3 * 1024 + 1);
}

}  // namespace
}  // namespace lockstep::profile
