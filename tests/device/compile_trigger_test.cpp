#include "virtual_gpu/device/code/compile_trigger.h"

#include <gtest/gtest.h>

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using enum CompileTrigger::Advice;

CompileTrigger forOperations(size_t count) {
  ir::Program program;
  program.functions.emplace_back().blocks.emplace_back().operations.resize(count);
  return CompileTrigger(program);
}

// The thresholds are those of docs/virtual-gpu.md.
TEST(CompileTrigger, AsksForMoreAsASmallKernelRunsLonger) {
  const CompileTrigger trigger = forOperations(100);
  EXPECT_EQ(trigger.advise(1ms, 1h), Wait);
  EXPECT_EQ(trigger.advise(5ms, 9ms), Wait);
  EXPECT_EQ(trigger.advise(5ms, 10ms), LookInCache);
  EXPECT_EQ(trigger.advise(39ms, 0ms), LookInCache);
  EXPECT_EQ(trigger.advise(40ms, 0ms), Compile);
  EXPECT_EQ(trigger.advise(5ms, 35ms), Compile);
  EXPECT_EQ(trigger.advise(5ms, 1s), CompileUrgently);
}

TEST(CompileTrigger, DoubtsTheTimeAheadOfALargeKernel) {
  const CompileTrigger trigger = forOperations(9'700);
  EXPECT_EQ(trigger.advise(5ms, 1h), LookInCache);
  EXPECT_EQ(trigger.advise(500ms, 1s), LookInCache);
  EXPECT_EQ(trigger.advise(500ms, 2s), Compile);
}

}  // namespace
}  // namespace lockstep::device
