#include <gmock/gmock.h>

#include <thread>

#include "engine/kernel_builder.h"
#include "harness/gpu.h"
#include "ir/control_flow.h"
#include "virtual_gpu/interpreter/interpreter.h"

namespace lockstep::ir {
namespace {

using engine::FaultKind;
using testing::Each;
using testing::ElementsAre;

class Scheduling : public harness::OnEachEngine {
 protected:
  /// Argument 0 is the result, with a word per thread, and argument 1 is zeroed scratch memory.
  std::span<uint32_t> run(uint32_t threads, uint32_t blocks = 1) {
    const auto output = gpu.allocate<uint32_t>(threads);
    gpu.run(k.finish(), {.grid = {blocks}, .block = {threads}, .sharedBytes = 1024},
            {output, gpu.allocate<uint32_t>(64)});
    return output;
  }

  std::optional<FaultKind> faultOf(uint32_t threads) {
    const auto fault = gpu.tryRun(k.finish(), {.block = {threads}}).fault;
    return fault ? std::optional(fault->kind) : std::nullopt;
  }

  void output(Value value) { k.write(0, k.thread(), value); }
  Value activeMask() { return k.ballot(k.active()); }
  Value isOdd() { return k.eq(k.bitAnd(k.thread(), 1), 1); }
  Value flag() { return k.read(1, k.b32(0), Type::B32, Order::Volatile); }
  void waitForFlag() {
    k.repeat([&] { return k.ne(flag(), 1); });
  }
  void raiseFlag() { k.write(1, k.b32(0), k.b32(1), Order::Volatile); }

  /// A function of one b32 that gives one. It lies at `kFunctionAperture` plus its index.
  uint32_t define(const std::function<void(Builder&, Variable)>& body) {
    const uint32_t index = k.program.functions.size();
    Function& function = k.program.functions.emplace_back();
    function.address = kFunctionAperture + index;
    function.resultTypes = {Type::B32};
    Builder builder(function, k.lanes());
    function.parameters = {builder.newVariable(Type::B32)};
    body(builder, function.parameters[0]);
    return index;
  }

  static Value call(Builder& caller, uint32_t function, Value argument) {
    return caller.call(function, {&argument, 1}, std::array{Type::B32})[0];
  }

  KernelBuilder k;
};
INSTANTIATE_TEST_SUITE_P(On, Scheduling,
                         testing::Values(harness::Engine::Interpreter, harness::Engine::Jit,
                                         harness::Engine::Switching),
                         [](const auto& test) { return harness::nameOf(test.param); });

TEST_P(Scheduling, LanesReconvergeAfterBranchesAndLoops) {
  const Variable inside = k.newVariable(Type::B32);
  const Variable trips = k.newVariable(Type::B32);
  k.when(isOdd(), [&] { k.set(inside, activeMask()); }, [&] { k.set(inside, activeMask()); });
  k.set(trips, k.b32(0));
  k.repeat([&] {
    k.set(trips, k.add(k.get(trips), 1));
    return k.leU(k.get(trips), k.thread());
  });
  output(k.add(k.shl(k.get(trips), 8), k.add(k.shl(k.get(inside), 4), activeMask())));
  EXPECT_THAT(run(4), ElementsAre(0x15f, 0x2af, 0x35f, 0x4af));
}

TEST_P(Scheduling, ABarrierCountsVotesAndSkipsThreadsThatExited) {
  k.when(k.leU(k.b32(50), k.thread()), [&] { k.exit(); });
  const auto tally = k.barrier(k.b32(0), k.b32(0), isOdd());
  output(k.add(k.shl(tally.threads, 8), tally.votes));
  EXPECT_THAT(run(100).first(50), Each(50 << 8 | 25));
}

TEST_P(Scheduling, LanesReachOneBarrierFromTwoPlaces) {
  const auto exchange = [&] {
    k.write(1, k.thread(), k.thread());
    k.synchronise();
    output(k.read(1, k.sub(k.b32(63), k.thread())));
  };
  k.when(isOdd(), exchange, exchange);
  const auto output = run(64);
  for (uint32_t thread = 0; thread < 64; ++thread) EXPECT_EQ(output[thread], 63 - thread);
}

TEST_P(Scheduling, ANamedBarrierJoinsOnlyItsCount) {
  const auto wave = [&](uint32_t index) { return k.eq(k.special(Special::Wave), index); };
  k.when(wave(0), [&] {
    k.synchronise(1, 64);
    output(flag());
  });
  k.when(wave(2), [&] {
    raiseFlag();
    k.barrierArrive(k.b32(1), k.b32(64));
  });
  k.synchronise();
  EXPECT_THAT(run(96).first(32), Each(1));
}

TEST_P(Scheduling, LanesMeetFromTwoPlaces) {
  const auto swap = [&](uint32_t base) {
    const auto met = k.meet(1, k.b32(0xf), std::array{k.add(k.thread(), base)});
    output(k.add(k.shl(met.lanes, 8), k.permute(met.values[0], k.bitXor(k.thread(), 1))));
  };
  k.when(isOdd(), [&] { swap(0x10); }, [&] { swap(0x20); });
  EXPECT_THAT(run(4), ElementsAre(0xf11, 0xf20, 0xf13, 0xf22));
}

TEST_P(Scheduling, AMeetingDoesNotWaitForThreadsThatExit) {
  k.when(isOdd(), [&] { output(k.meet(1, k.b32(~0U), {}).lanes); }, [&] { output(k.b32(0)); });
  EXPECT_THAT(run(4), ElementsAre(0, 0xa, 0, 0xa));
}

TEST_P(Scheduling, DifferentMeetingsDeadlock) {
  k.when(isOdd(), [&] { k.meet(1, k.b32(3), {}); }, [&] { k.meet(2, k.b32(3), {}); });
  EXPECT_EQ(faultOf(2), FaultKind::Deadlock);
}

TEST_P(Scheduling, DifferentBarriersDeadlock) {
  k.synchronise(0);
  k.barrier(k.special(Special::Wave), k.b32(0), k.b1(false));
  EXPECT_EQ(faultOf(64), FaultKind::Deadlock);
}

TEST_P(Scheduling, ABarrierMustExist) {
  k.synchronise(ir::kBarriers);
  EXPECT_EQ(faultOf(32), FaultKind::InvalidBarrier);
}

TEST_P(Scheduling, ATrapNamesItsThread) {
  k.when(k.eq(k.thread(), 37), [&] { k.trap(TrapReason::Breakpoint); });
  const auto fault = gpu.tryRun(k.finish(), {.block = {64}}).fault;
  ASSERT_TRUE(fault);
  EXPECT_EQ(fault->thread, 37);
  EXPECT_EQ(fault->trap, TrapReason::Breakpoint);
}

TEST_P(Scheduling, ASpinLockServesEveryLane) {
  const Access lock{.order = Order::Relaxed, .atomic = AtomicKind::Exchange};
  k.repeat([&] { return k.eq(k.atomic(lock, k.argument(1), k.b32(1)), 1); });
  k.write(0, k.b32(0), k.add(k.read(0, k.b32(0)), 1));
  k.atomic(lock, k.argument(1), k.b32(0));
  EXPECT_EQ(run(70, 2)[0], 140);
}

TEST_P(Scheduling, PollingYieldsToLaterWavesAndBlocks) {
  const Value isLast = k.bitAnd(k.eq(k.special(Special::BlockX), 2), k.eq(k.thread(), 63));
  k.when(k.bitNot(isLast), [&] { waitForFlag(); }, [&] { raiseFlag(); });
  k.atomic({.order = Order::Relaxed}, k.addressOf(0, k.thread()), k.b32(1));
  EXPECT_THAT(run(64, 3), Each(3));
}

TEST_P(Scheduling, RecursionKeepsEachCallsVariables) {
  const uint32_t fibonacci = define([](Builder& f, Variable n) {
    const Variable first = f.newVariable(Type::B32);
    const BlockId small = f.newBlock();
    const BlockId large = f.newBlock();
    f.branch(f.ltU(f.get(n), 2), small, large);
    f.moveTo(small);
    f.returnValues(std::array{f.get(n)});
    f.moveTo(large);
    f.set(first, call(f, 1, f.sub(f.get(n), 1)));
    const Value second = call(f, 1, f.sub(f.get(n), 2));
    f.returnValues(std::array{f.add(f.get(first), second)});
  });
  output(call(k, fibonacci, k.thread()));
  EXPECT_THAT(run(11), ElementsAre(0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55));
}

TEST_P(Scheduling, LanesMeetFromDifferentDepthsOfARecursion) {
  const uint32_t descend = define([](Builder& f, Variable n) {
    const BlockId bottom = f.newBlock();
    const BlockId deeper = f.newBlock();
    f.branch(f.eq(f.get(n), uint64_t{0}), bottom, deeper);
    f.moveTo(bottom);
    const Value lanes = f.meet(1, f.b32(0xf), std::array{f.special(Special::Lane)}).values[0];
    f.returnValues(std::array{f.permute(lanes, f.bitXor(f.special(Special::Lane), 3))});
    f.moveTo(deeper);
    const Value below = call(f, 1, f.sub(f.get(n), 1));
    f.returnValues(std::array{f.add(below, 10)});
  });
  output(call(k, descend, k.thread()));
  EXPECT_THAT(run(4), ElementsAre(3, 12, 21, 30));
}

TEST_P(Scheduling, ThreadsExitInsideARecursionWhileOthersWaitAtItsBarrier) {
  const uint32_t descend = define([](Builder& f, Variable n) {
    const BlockId leave = f.newBlock();
    const BlockId stay = f.newBlock();
    const BlockId bottom = f.newBlock();
    const BlockId deeper = f.newBlock();
    f.branch(f.eq(f.get(n), f.special(Special::Lane)), leave, stay);
    f.moveTo(leave);
    f.exit();
    f.moveTo(stay);
    f.branch(f.eq(f.get(n), uint64_t{0}), bottom, deeper);
    f.moveTo(bottom);
    f.returnValues(std::array{f.barrier(f.b32(0), f.b32(0), f.b1(true)).votes});
    f.moveTo(deeper);
    f.returnValues(std::array{call(f, 1, f.sub(f.get(n), 1))});
  });
  output(call(k, descend, k.b32(2)));
  const std::span<uint32_t> counts = run(64);
  for (uint32_t thread = 0; thread < 64; ++thread)
    EXPECT_EQ(counts[thread], thread % 32 <= 2 ? 0 : 58) << thread;
}

TEST_P(Scheduling, EndlessRecursionOverflows) {
  define([](Builder& f, Variable n) { f.returnValues(std::array{call(f, 1, f.get(n))}); });
  call(k, 1, k.thread());
  EXPECT_EQ(faultOf(2), FaultKind::StackOverflow);
}

TEST_P(Scheduling, EachLaneCallsItsOwnFunction) {
  define([](Builder& f, Variable n) { f.returnValues(std::array{f.add(f.get(n), 0x10)}); });
  define([](Builder& f, Variable n) { f.returnValues(std::array{f.add(f.get(n), 0x20)}); });
  const Value address = k.select(isOdd(), k.b64(kFunctionAperture + 1), kFunctionAperture + 2);
  const Value result = k.callIndirect(address, std::array{k.thread()}, std::array{Type::B32})[0];
  output(k.add(result, k.shl(activeMask(), 8)));
  EXPECT_THAT(run(4), ElementsAre(0xf20, 0xf11, 0xf22, 0xf13));
}

TEST_P(Scheduling, AnIndirectCallNeedsAFunctionOfItsType) {
  define([](Builder& f, Variable n) { f.returnValues(std::array{f.get(n)}); });
  k.callIndirect(k.b64(kFunctionAperture + 1), std::array{k.b64(0)}, std::array{Type::B32});
  EXPECT_EQ(faultOf(1), FaultKind::InvalidCall);
}

TEST_P(Scheduling, LanesWaitInOneFunctionCalledFromTwoPlaces) {
  const uint32_t swap = define([](Builder& f, Variable n) {
    const Value values = f.meet(1, f.b32(0xf), std::array{f.get(n)}).values[0];
    f.returnValues(std::array{f.permute(values, f.bitXor(f.special(Special::Lane), 1))});
  });
  k.when(
      isOdd(), [&] { output(call(k, swap, k.b32(1))); }, [&] { output(call(k, swap, k.b32(2))); });
  EXPECT_THAT(run(4), ElementsAre(1, 2, 1, 2));
}

TEST_P(Scheduling, AMaskedWaveRunsOnWithNoLanes) {
  KernelBuilder masked(64, Divergence::ByMask);
  const Variable row = masked.newVariable(Type::B32);
  const Variable scalar = masked.newVariable(Type::B32, Shape::PerWave);
  const Value all = masked.active();
  masked.set(row, masked.b32(1));
  masked.setActive(masked.b1(false));
  masked.set(row, masked.b32(2));
  masked.set(scalar, masked.b32(0x30));
  masked.setActive(masked.eq(masked.thread(), 33));
  masked.set(row, masked.b32(4));
  masked.setActive(all);
  masked.write(0, masked.thread(), masked.add(masked.get(row), masked.get(scalar)));
  const auto output = gpu.allocate<uint32_t>(35);
  gpu.run(masked.finish(), {.block = {35}}, {output});
  EXPECT_THAT(output.last(3), ElementsAre(0x31, 0x34, 0x31));
}

TEST(Interpreter, AnEndlessLoopCanBeCancelled) {
  KernelBuilder k;
  k.repeat([&] { return k.b1(true); });
  Program program = k.finish();
  orderBlocks(program);
  engine::LaunchControl control;
  const engine::Launch launch{.control = &control};
  const auto kernel = interpreter::prepare(program);
  const auto runner = kernel->newRunner(launch);
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    control.cancel();
  });
  engine::BlockRange blocks{0, 1};
  EXPECT_EQ(runner->run(blocks), engine::RunStatus::Stopped);
}

}  // namespace
}  // namespace lockstep::ir
