// Unit tests of a kernel, with the checker watching. They need no GPU.
#include <gtest/gtest.h>
#include <lockstep/compile.h>
#include <lockstep/device.h>

#include <numeric>
#include <set>

namespace {

constexpr uint32_t kThreads = 128;

class Reverse : public testing::TestWithParam<std::string> {
 protected:
  std::vector<int> run(const std::vector<int>& input, std::vector<std::string> macros = {}) {
    const lockstep::Compiled code = lockstep::compile(
        {{KERNEL}}, lockstep::Emit::Module,
        {.target = GetParam(), .debugInfo = true, .forCheck = true, .clangOptions = macros});
    const lockstep::Buffer data = device.upload(input);
    device.load(code.bytes)
        .launch("reverse", {.block = {kThreads, 1, 1}, .sharedBytes = kThreads * sizeof(int)},
                {data});
    return data.download<int>();
  }

  const lockstep::Device device{{.tool = lockstep::Tool::Check}};
};

TEST_P(Reverse, IsRightAndClean) {
  std::vector<int> input(kThreads);
  std::iota(input.begin(), input.end(), 0);
  EXPECT_EQ(run(input), std::vector<int>(input.rbegin(), input.rend()));
  for (const lockstep::Finding& finding : device.check().findings) ADD_FAILURE() << finding.message;
}

TEST_P(Reverse, RacesWithoutItsBarrier) {
  run(std::vector<int>(kThreads), {"-DFORGET_BARRIER"});
  std::set<unsigned> racingLines;
  for (const lockstep::Finding& finding : device.check().findings) {
    if (finding.kind != lockstep::FindingKind::Race) continue;
    for (const lockstep::FindingPlace& place : finding.locations) racingLines.insert(place.line);
  }
  EXPECT_EQ(racingLines, (std::set<unsigned>{4, 8}));
}

INSTANTIATE_TEST_SUITE_P(Targets, Reverse, testing::Values("sm_80", "gfx1100"));

}  // namespace
