// Counts are requests, passes and bank conflicts.
#include <fmt/core.h>

#include <numeric>
#include <random>
#include <set>

#include "profile/fixture.h"

namespace lockstep::profile {
namespace {

using testing::ElementsAre;

ProfiledKernel strided(std::string_view load, unsigned stride) {
  return profilePtx(
      fmt::format("mov.u32 %r9, shared; mad.lo.u32 %r9, %t, {}, %r9; {}, [%r9];", stride, load));
}

std::array<uint64_t, 3> loadsOf(const ProfiledKernel& kernel) {
  return valuesOf(kernel.counters.sharedLoad);
}

TEST(SharedMemory, TakesAsManyPassesAsTheStrideSharesWithTheBanks) {
  for (unsigned words = 1; words <= 66; ++words) {
    const unsigned ways = std::gcd(words, 32U);
    EXPECT_THAT(loadsOf(strided("ld.shared.u32 %r0", 4 * words)), ElementsAre(1, ways, ways - 1))
        << words;
  }
}

TEST(SharedMemory, BroadcastsAWord) {
  for (const auto& [load, stride] : {std::pair{"ld.shared.u32 %r0", 0}, {"ld.shared.u8 %h0", 1}}) {
    const ProfiledKernel kernel = strided(load, stride);
    EXPECT_THAT(loadsOf(kernel), ElementsAre(1, 1, 0));
    EXPECT_EQ(kernel.counters.sharedBroadcasts, 1);
  }
  EXPECT_THAT(loadsOf(profilePtx("ld.shared.u32 %r0, [shared+8];")), ElementsAre(1, 1, 0));
  EXPECT_EQ(strided("ld.shared.u32 %r0", 4).counters.sharedBroadcasts, 0);
}

TEST(SharedMemory, ServesWideAccessesInGroups) {
  constexpr const char* kQuad = "ld.shared.v4.u32 {%r0, %r1, %r2, %r3}";
  EXPECT_THAT(loadsOf(strided("ld.shared.u64 %d0", 8)), ElementsAre(1, 2, 0));
  EXPECT_THAT(loadsOf(strided("ld.shared.u64 %d0", 16)), ElementsAre(1, 4, 2));
  EXPECT_THAT(loadsOf(strided(kQuad, 16)), ElementsAre(1, 4, 0));
  EXPECT_THAT(loadsOf(strided(kQuad, 128)), ElementsAre(1, 32, 28));
  EXPECT_THAT(loadsOf(strided(kQuad, 144)), ElementsAre(1, 4, 0));
}

TEST(SharedMemory, ServesEachTileOfLdmatrixInItsOwnPasses) {
  constexpr const char* kLoad = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%r0, %r1, %r2, %r3}";
  EXPECT_THAT(loadsOf(strided(kLoad, 128)), ElementsAre(1, 32, 28));
  EXPECT_THAT(loadsOf(strided(kLoad, 144)), ElementsAre(1, 4, 0));
}

TEST(SharedMemory, NoticesWhenAShiftOfBytesChangesTheWords) {
  // Lane 1 is 126 bytes after lane 0: in bank 31 at first, and two bytes on in bank 0.
  const ProfiledKernel kernel = profilePtx(
      "mov.u32 %r9, shared; mad.lo.u32 %r9, %t, 126, %r9; mov.u32 %r1, 0;"
      "next: ld.shared.u16 %h0, [%r9]; add.u32 %r9, %r9, 2; add.u32 %r1, %r1, 1;"
      "setp.lt.u32 %p0, %r1, 2; @%p0 bra next;",
      {.block = {2}});
  EXPECT_THAT(loadsOf(kernel), ElementsAre(2, 3, 1));
}

TEST(SharedMemory, SamplesTheWorstRun) {
  // Wave w has a stride of 2^w words.
  const ProfiledKernel kernel = profilePtx(
      "shr.u32 %r0, %t, 5; and.b32 %r1, %t, 31; shl.b32 %r1, %r1, %r0; mov.u32 %r9, shared;"
      "mad.lo.u32 %r9, %r1, 4, %r9; st.shared.u32 [%r9], %t;",
      {.block = {128}});
  EXPECT_THAT(valuesOf(kernel.counters.sharedStore), ElementsAre(4, 15, 11));
  const WaveSample& sample = *at(kernel, "st.shared").sample;
  EXPECT_EQ(sample.wave, 3);
  EXPECT_EQ(sample.cost, 8);
  EXPECT_EQ(sample.offsets[5] - sample.offsets[0], 160);
}

TEST(SharedMemory, CountsCollisionsOfAtomics) {
  const Counters counters = profilePtx("red.shared.add.u32 [shared], 1;").counters;
  EXPECT_THAT(valuesOf(counters.sharedAtomic), ElementsAre(1, 1, 0));
  EXPECT_EQ(counters.atomicCollisions, 31);
}

TEST(SharedMemory, ServesTheHalvesOfAWave64AndOfTwoAddressesApart) {
  const Counters counters = profileRdna3(
                                "v_lshlrev_b32 v1, 2, v0 | ds_store_b32 v1, v0 | "
                                "v_lshlrev_b32 v1, 3, v0 | ds_load_2addr_b32 v[2:3], v1 offset1:1",
                                {.block = {64}, .lanes = 64})
                                .counters;
  EXPECT_THAT(valuesOf(counters.sharedStore), ElementsAre(1, 2, 0));
  EXPECT_THAT(valuesOf(counters.sharedLoad), ElementsAre(1, 8, 4));
}

TEST(SharedMemory, AgreesWithSetsOfWordsOnRandomAddresses) {
  constexpr unsigned kWaves = 64;
  std::mt19937 random(2);  // NOLINT(bugprone-random-generator-seed): the same input each time
  for (const auto& [load, bytes, group] : {std::tuple{"ds_load_u16 v2", 2U, 32U},
                                           {"ds_load_b64 v[2:3]", 8U, 16U},
                                           {"ds_load_b96 v[2:4]", 12U, 8U}}) {
    Setting setting{.grid = {kWaves}};
    uint64_t passes = 0;
    for (unsigned first = 0; first < 32 * kWaves; first += group) {
      std::array<std::set<uint32_t>, 32> banks;
      for (unsigned lane = 0; lane < group; ++lane) {
        const uint32_t address = setting.words.emplace_back(random() % 1000);
        for (uint32_t byte = address; byte < address + bytes; ++byte) {
          banks[byte / 4 % 32].insert(byte / 4);
        }
      }
      passes += std::ranges::max(banks, {}, &std::set<uint32_t>::size).size();
    }
    const ProfiledKernel kernel =
        profileRdna3(fmt::format("v_lshl_add_u32 v1, s2, 5, v0 | v_lshlrev_b32 v1, 2, v1 | "
                                 "global_load_b32 v1, v1, s[4:5] | {}, v1",
                                 load),
                     setting);
    EXPECT_THAT(loadsOf(kernel), ElementsAre(kWaves, passes, passes - kWaves * 32 / group)) << load;
  }
}

}  // namespace
}  // namespace lockstep::profile
