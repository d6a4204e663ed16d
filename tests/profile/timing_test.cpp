#include "tools/profile/timing.h"

#include <gtest/gtest.h>

namespace lockstep::profile {
namespace {

constexpr uint32_t kProcessors = 108;  // Of the A100.

ProfiledKernel timed(const Counters& counters, uint32_t blocks = kProcessors) {
  Profile profile;
  profile.kernels.push_back({.name = "k", .target = "sm_80", .counters = counters});
  profile.launches.push_back({.grid = {blocks, 1, 1}, .block = {1024, 1, 1}, .counters = counters});
  estimateTimes(profile);
  return profile.kernels.front();
}

TEST(Timing, TrafficAloneTakesWhatThePeakRateSays) {
  Counters counters;
  counters.estimated.dramReadBytes = 1555'000'000;
  EXPECT_DOUBLE_EQ(timed(counters).estimatedTime.microseconds, 1000);
  EXPECT_EQ(timed(counters).estimatedTime.limit, "DRAM");
}

TEST(Timing, OneBlockHasOneProcessor) {
  const Counters counters{.singleFlops = 19'500'000'000};
  EXPECT_DOUBLE_EQ(timed(counters).estimatedRoofline.achievedGigaflops, 19500);
  EXPECT_DOUBLE_EQ(timed(counters, 1).estimatedTime.microseconds, 1000 * kProcessors);
  EXPECT_EQ(timed(counters, 1).estimatedTime.limit, "arithmetic");
}

TEST(Timing, WorkThatIsNotTheLimitStillCounts) {
  Counters counters{.singleFlops = 4 * 19'500'000'000};
  counters.estimated.dramWriteBytes = uint64_t{3} * 1555'000'000;
  EXPECT_DOUBLE_EQ(timed(counters).estimatedTime.microseconds, 5000);
}

}  // namespace
}  // namespace lockstep::profile
