#include "tools/profile/cost_model.h"

#include <gtest/gtest.h>

namespace lockstep::profile {
namespace {

double peakOfHalvesOverSingles(std::string_view target) {
  const CostModel costs(typicalHardware(requireTarget(target)), 32);
  return costs.roofline({.halfFlops = 1000}).peakGigaflops /
         costs.roofline({.singleFlops = 1000}).peakGigaflops;
}

TEST(Roofline, HalvesRunAtTheRateOfTheGpu) {
  EXPECT_NEAR(peakOfHalvesOverSingles("sm_61"), 1.0 / 64, 0.001);
  EXPECT_NEAR(peakOfHalvesOverSingles("sm_80"), 4, 0.01);
  EXPECT_NEAR(peakOfHalvesOverSingles("sm_89"), 1, 0.01);
  EXPECT_NEAR(peakOfHalvesOverSingles("sm_90"), 2, 0.01);
}

}  // namespace
}  // namespace lockstep::profile
