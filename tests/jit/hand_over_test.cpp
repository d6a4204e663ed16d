// Large code that can only fail is left to the interpreter, which must find all as it was.
#include "engine/kernel_builder.h"
#include "harness/gpu.h"
#include "ir/control_flow.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

using ir::Divergence;
using ir::KernelBuilder;
using ir::Space;
using ir::Value;

constexpr uint32_t kThreads = 128;
constexpr uint32_t kSteps = 2000;
constexpr harness::LaunchShape kShape{
    .grid = {3}, .block = {kThreads}, .sharedBytes = 4 * kThreads, .localBytes = 8};

/// Adds kSteps, in more operations than the JIT takes for a failure.
Value lengthily(ir::Builder& builder, Value value) {
  for (uint32_t step = 0; step < kSteps; ++step) value = builder.add(value, 1);
  return value;
}

bool isCut(ir::Program program) {
  ir::orderBlocks(program);
  return cutOffFailures(program).has_value();
}

/// Threads from 70 on in the last block write what they hold in a variable, in local memory and in
/// shared memory, and then trap.
ir::Program failingKernel(unsigned lanes, Divergence divergence) {
  KernelBuilder k(lanes, divergence);
  const ir::Variable kept = k.newVariable(Type::B64);
  const auto fails = [&] {
    return k.bitAnd(k.eq(k.special(ir::Special::BlockX), 2), k.leU(k.b32(70), k.thread()));
  };
  k.set(kept, k.shl(k.zeroExtend(k.thread()), 40));
  k.store({.space = Space::Local}, k.b32(4), std::array{k.mul(k.thread(), 3)});
  k.store({.space = Space::Shared}, k.mul(k.thread(), 4), std::array{k.mul(k.thread(), 5)});
  k.synchronise();
  const bool byMask = divergence == Divergence::ByMask;
  k.when(byMask ? k.ne(k.ballot(fails()), 0) : fails(), [&] {
    if (byMask) k.setActive(fails());
    const Value local = k.load({.space = Space::Local}, k.b32(4))[0];
    const Value shared = k.load({.space = Space::Shared}, k.b32(4 * 7))[0];
    const Value sum = k.add(k.add(local, shared), k.truncate(k.shrU(k.get(kept), 40)));
    k.write(0, k.thread(), lengthily(k, sum));
    k.trap(ir::TrapReason::Breakpoint);
  });
  return k.finish();
}

class HandOver : public harness::OnEachEngine {};
LOCKSTEP_TEST_ON_EACH_ENGINE(HandOver);

TEST_P(HandOver, KeepsVariablesAndMemory) {
  for (const auto& [lanes, divergence] : {std::pair(32U, Divergence::ByBranch),
                                          {32U, Divergence::ByMask},
                                          {64U, Divergence::ByMask}}) {
    const ir::Program program = failingKernel(lanes, divergence);
    EXPECT_TRUE(isCut(program));
    const std::span<uint32_t> output = gpu.allocate<uint32_t>(kThreads);
    const harness::Outcome outcome = gpu.tryRun(program, kShape, {output});
    ASSERT_TRUE(outcome.fault);
    EXPECT_EQ(outcome.fault->trap, ir::TrapReason::Breakpoint);
    EXPECT_EQ(outcome.fault->block, 2);
    EXPECT_EQ(outcome.fault->thread, 70);
    for (uint32_t at = 0; at < 64 + lanes; ++at) {
      ASSERT_EQ(output[at], at < 70 ? 0 : 4 * at + 35 + kSteps) << at;
    }
  }
}

TEST_P(HandOver, LeavesRecursionOnTheWayToAFailureOutOfTheKernel) {
  KernelBuilder k;
  ir::Function& countDown = k.program.functions.emplace_back();
  ir::Builder f(countDown, 32);
  const ir::Variable left = countDown.parameters.emplace_back(f.newVariable(Type::B32));
  const ir::Variable place = countDown.parameters.emplace_back(f.newVariable(Type::B64));
  const BlockId again = f.newBlock();
  const BlockId done = f.newBlock();
  f.branch(f.eq(f.get(left), 0), done, again);
  f.moveTo(again);
  f.call(1, std::array{f.sub(f.get(left), 1), f.add(f.get(place), 4)}, {});
  f.returnValues({});
  f.moveTo(done);
  f.store({}, f.get(place), std::array{lengthily(f, f.b32(0))});
  f.trap(ir::TrapReason::Requested);

  k.when(k.eq(k.thread(), 9), [&] { k.call(1, std::array{k.thread(), k.argument(0)}, {}); });
  const std::span<uint32_t> output = gpu.allocate<uint32_t>(kThreads);
  const harness::Outcome outcome = gpu.tryRun(k.finish(), kShape, {output});
  ASSERT_TRUE(outcome.fault);
  EXPECT_EQ(outcome.fault->thread, 9);
  EXPECT_EQ(output[9], kSteps);
}

TEST(CuttingOffFailures, LeavesThoseThatAreSmallOrWaitForOthers) {
  const auto failing = [](const std::function<void(KernelBuilder&)>& body) {
    KernelBuilder k;
    k.when(k.eq(k.thread(), 9), [&] {
      body(k);
      k.trap(ir::TrapReason::Requested);
    });
    return k.finish();
  };
  const auto work = [](KernelBuilder& k) { k.write(0, k.thread(), lengthily(k, k.thread())); };
  EXPECT_TRUE(isCut(failing(work)));
  EXPECT_FALSE(isCut(failing([](KernelBuilder&) {})));
  EXPECT_FALSE(isCut(failing([&](KernelBuilder& k) {
    work(k);
    k.synchronise();
  })));
  EXPECT_FALSE(isCut(failing([&](KernelBuilder& k) {
    work(k);
    k.repeat([&] { return k.eq(k.read(0, k.b32(0), Type::B32, ir::Order::Volatile), 0); });
  })));
}

}  // namespace
}  // namespace lockstep::jit
