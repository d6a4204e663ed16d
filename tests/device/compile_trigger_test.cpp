#include "virtual_gpu/device/code/compile_trigger.h"

#include <gtest/gtest.h>

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using enum CompileTrigger::Advice;

CompileTrigger forAdditions(size_t count) {
  ir::Program program;
  program.functions.emplace_back().blocks.emplace_back().operations.assign(
      count, {.opcode = ir::Opcode::Add});
  return CompileTrigger(program);
}

// The thresholds are those of docs/virtual-gpu.md.
TEST(CompileTrigger, WaitsForTheCompilerIfTheLaunchWouldTakeAboutAsLong) {
  const CompileTrigger trigger = forAdditions(240);
  EXPECT_EQ(trigger.cost(), 30ms);
  EXPECT_EQ(trigger.betweenBlocks(1ms, 1h), Interpret);
  EXPECT_EQ(trigger.betweenBlocks(2ms, 19ms), Interpret);
  EXPECT_EQ(trigger.betweenBlocks(2ms, 20ms), CompileFirst);
}

TEST(CompileTrigger, CompilesBesideShortLaunchesOnceTheyAddUp) {
  const CompileTrigger trigger = forAdditions(240);
  EXPECT_EQ(trigger.atLaunch(59ms), Interpret);
  EXPECT_EQ(trigger.atLaunch(60ms), CompileMeanwhile);
  EXPECT_EQ(trigger.betweenBlocks(1h, 0ms), Interpret);
}

TEST(CompileTrigger, GrowsSlowerToTakeBlocksOver) {
  const CompileTrigger trigger = forAdditions(240);
  EXPECT_FALSE(trigger.takesOver(9ms, 0));
  EXPECT_TRUE(trigger.takesOver(10ms, 0));
  EXPECT_FALSE(trigger.takesOver(39ms, 1));
  EXPECT_TRUE(trigger.takesOver(40ms, 1));
}

}  // namespace
}  // namespace lockstep::device
