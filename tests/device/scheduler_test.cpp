#include "virtual_gpu/device/scheduling/scheduler.h"

#include <gtest/gtest.h>

#include <array>
#include <cfenv>
#include <random>
#include <set>

#include "virtual_gpu/device/launch/block_dispenser.h"
#include "virtual_gpu/device/limits.h"

namespace lockstep::device {
namespace {

using engine::RunStatus;
using namespace std::chrono_literals;

TEST(Scheduler, RunsEachJobOnceAfterItsDependenciesOnNoMoreThreadsThanAllowed) {
  for (const unsigned threads : {1, 2, 5}) {
    Scheduler scheduler(threads);
    std::atomic<unsigned> running = 0;
    std::atomic<int> runs = 0;
    std::atomic<int> mistakes = 0;
    const auto submitMany = [&](unsigned seed) {
      std::mt19937 random(seed);
      std::vector<JobPointer> jobs{nullptr};
      for (int count = 0; count < 500; ++count) {
        const std::array after{jobs[random() % jobs.size()], jobs[random() % jobs.size()]};
        const auto action = [&, after] {
          if (++running > threads) ++mistakes;
          for (const JobPointer& earlier : after) mistakes += earlier && !earlier->done() ? 1 : 0;
          ++runs;
          --running;
        };
        jobs.push_back(scheduler.submit(makeAction(action), after));
        if (random() % 20 == 0) scheduler.wait(*jobs.back());
      }
      scheduler.wait(*scheduler.submit(nullptr, jobs));
    };
    {
      const std::array hosts{std::jthread(submitMany, 1), std::jthread(submitMany, 2),
                             std::jthread(submitMany, 3)};
    }
    EXPECT_EQ(runs, 1500);
    EXPECT_EQ(mistakes, 0);
  }
}

TEST(Scheduler, ABlockedHostFunctionHoldsUpNoOtherWork) {
  Scheduler scheduler(1);
  std::atomic<bool> released = false;
  const JobPointer blocked = scheduler.submit(
      makeAction([&] { released.wait(false); }, engine::WorkKind::HostFunction), {});
  scheduler.submit(makeAction([&] {
                     released = true;
                     released.notify_one();
                   }),
                   {});
  scheduler.wait(*blocked);
  EXPECT_TRUE(released);
}

TEST(Scheduler, WorkDoesNotInheritTheProgramsRoundingMode) {
  std::fesetround(FE_UPWARD);
  Scheduler scheduler(2);
  for (int count = 0; count < 50; ++count) {
    int rounding = FE_UPWARD;
    scheduler.wait(*scheduler.submit(makeAction([&] { rounding = std::fegetround(); }), {}));
    EXPECT_EQ(rounding, FE_TONEAREST);
  }
  EXPECT_EQ(std::fegetround(), FE_UPWARD);
  std::fesetround(FE_TONEAREST);
}

/// Plays a worker, with a clock of its own.
struct Simulation {
  BlockDispenser blocks;
  Clock::time_point now{1s};
  std::multiset<uint64_t> started;

  /// Starts one block of the assignment, or resumes one, which then yields.
  void yieldOnce() {
    Assignment assignment = blocks.take(now);
    if (!assignment.resumes()) started.insert(assignment.blocks.next++);
    blocks.giveBack(std::move(assignment), RunStatus::Yielded, now, now + 100us);
    now += 100us;
  }

  void finishOnce() {
    Assignment assignment = blocks.take(now);
    while (!assignment.resumes()) started.insert(assignment.blocks.next++);
    blocks.giveBack(std::move(assignment), RunStatus::Finished, now, now + 1us);
  }
};

TEST(BlockDispenser, EveryBlockStartsOnceThoughSomeYieldInsideAChunk) {
  Simulation run{.blocks = {10000, 2, {}}};
  for (int turn = 0; !run.blocks.finished(); ++turn)
    turn % 5 == 4 ? run.yieldOnce() : run.finishOnce();
  EXPECT_EQ(run.started.size(), 10000);
  EXPECT_EQ(std::set(run.started.begin(), run.started.end()).size(), 10000);
}

TEST(BlockDispenser, StalledBlocksLetOthersStartGraduallyUpToTheBound) {
  Simulation run{.blocks = {10000, 1, {}}};
  for (int turn = 0; turn < 100; ++turn) run.yieldOnce();
  EXPECT_LT(run.started.size(), 20);
  for (int turn = 0; turn < 6000; ++turn) run.yieldOnce();
  EXPECT_EQ(run.started.size(), kMaxResidentBlocks);
  EXPECT_EQ(*run.started.rbegin(), kMaxResidentBlocks - 1);
}

/// The share of the time in which one worker is wanted, if a block takes 100 microseconds alone.
double shareAlone(Clock::duration together) {
  ContentionMeter meter(2);
  Clock::time_point now{1s};
  Clock::duration alone{};
  while (now < Clock::time_point{2s}) {
    const bool isAlone = meter.wantsOneWorker();
    const Clock::time_point start = std::exchange(now, now + (isAlone ? 100us : together));
    for (int worker = 0; worker < (isAlone ? 1 : 2); ++worker) meter.count(start, now, 1);
    if (isAlone) alone += now - start;
  }
  return std::chrono::duration<double>(alone).count();
}

TEST(ContentionMeter, KeepsToOneWorkerOnlyIfMoreDoNotHelp) {
  EXPECT_LT(shareAlone(110us), 0.05);
  EXPECT_GT(shareAlone(400us), 0.95);
}

TEST(ContentionMeter, BlocksThatWaitForEachOtherShareOneWorkerIfTheirTurnsAreShort) {
  ContentionMeter meter(2);
  Clock::time_point now{1s};
  const auto isAloneAfter = [&](Clock::duration turn) {
    for (int count = 0; count < 2000; ++count) {
      const Clock::time_point start = std::exchange(now, now + turn);
      meter.count(start, now, 0);
    }
    return meter.wantsOneWorker();
  };
  EXPECT_TRUE(isAloneAfter(2us));
  EXPECT_FALSE(isAloneAfter(200us));
}

TEST(BlockDispenser, CooperativeBlocksAllStartAtOnce) {
  Simulation run{.blocks = {300, 1, {.cooperative = true}}};
  for (int turn = 0; turn < 300; ++turn) run.yieldOnce();
  EXPECT_EQ(run.started.size(), 300);
}

}  // namespace
}  // namespace lockstep::device
