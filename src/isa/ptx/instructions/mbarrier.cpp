// Barrier objects in shared memory.
#include "isa/ptx/instructions/mbarrier.h"

#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"

namespace lockstep::ptx {
namespace {

// An mbarrier object, and the state that an arrival returns, is one word: the pending count in the
// low half, the expected count above it, and the phase's parity in the top bit.
constexpr unsigned kExpectedShift = 32;
constexpr unsigned kCountBits = 20;
constexpr unsigned kPhaseShift = 63;

struct Mbarrier {
  ir::Access access;
  Value address;
};

Mbarrier takeMbarrier(Instruction& in, size_t index, ir::Order order) {
  in.type("b64");
  const bool scoped = in.has("cta") || in.has("cluster");
  ir::Access access = takeOrdering(in, "relaxed acquire release", order);
  if (!scoped) access.scope = ir::Scope::Block;
  const Pointer pointer = in.pointer(index, takeSpace(in));
  if (pointer.space == ir::Space::Argument) in.fail("an mbarrier must be in shared memory");
  access.number = ir::Number::U64;
  return {sized(access, pointer.space, 8), pointer.address};
}

void mbarrierInit(Instruction& in, Builder& b) {
  const auto [access, address] = takeMbarrier(in, 0, ir::Order::Plain);
  const Value count = in.read(1, kU32);
  const Value state = b.join(count, count);
  b.store(access, address, {&state, 1});
}

void mbarrierInval(Instruction& in, Builder& /*b*/) { takeMbarrier(in, 0, ir::Order::Plain); }

/// Returns the state before. The arrival that leaves none pending goes on to start the next phase.
Value arrive(Builder& b, const Mbarrier& barrier, Value count, bool drops) {
  const Value change = negate(b, b.join(count, drops ? count : b.b32(0)));
  const Value before = b.atomic(barrier.access, barrier.address, change);
  const Value expected = field(b, b.add(before, change), kExpectedShift, kCountBits);
  const Value restart = b.bitOr(expected, uint64_t{1} << kPhaseShift);
  b.atomic(barrier.access, barrier.address, b.select(b.eq(b.truncate(before), count), restart, 0));
  return before;
}

void mbarrierArrive(Instruction& in, Builder& b) {
  const bool drops = in.has("arrive_drop");
  in.accept("noComplete");
  const Mbarrier barrier = takeMbarrier(in, 1, ir::Order::Release);
  const Value count = in.operandCount() > 2 ? in.read(2, kU32) : b.b32(1);
  in.write(0, kU64, arrive(b, barrier, count, drops));
}

void mbarrierWait(Instruction& in, Builder& b) {
  const bool byParity = in.take("parity");
  const auto [access, address] = takeMbarrier(in, 1, ir::Order::Acquire);
  const Value awaited =
      byParity ? b.bitAnd(in.read(2, kU32), 1) : b.truncate(b.shrU(in.read(2, kU64), kPhaseShift));
  if (in.has("try_wait") && in.operandCount() > 3) in.read(3, kU32);
  const Value current = b.truncate(b.shrU(b.load(access, address).front(), kPhaseShift));
  in.write(0, kPredicate, b.ne(current, awaited));
}

void mbarrierPendingCount(Instruction& in, Builder& b) {
  in.write(0, kU32, b.truncate(in.read(1, in.type("b64"))));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"mbarrier.init", mbarrierInit, Guarding::Branch, kWait},
    {"mbarrier.inval", mbarrierInval, Guarding::Branch, kWait},
    {"mbarrier.arrive mbarrier.arrive_drop", mbarrierArrive, Guarding::Branch, kWait},
    {"mbarrier.test_wait mbarrier.try_wait", mbarrierWait, Guarding::Branch, kWait},
    {"mbarrier.pending_count", mbarrierPendingCount, Guarding::Select, kWait},
});

}  // namespace

// Without .noinc the pending count goes up by one and down again, which changes nothing.
void arriveAfterCopies(Instruction& in, Builder& b) {
  in.require("arrive");
  const Mbarrier barrier = takeMbarrier(in, 0, ir::Order::Release);
  if (in.take("noinc")) arrive(b, barrier, b.b32(1), false);
}

InstructionFamily mbarrierInstructions() { return kRows; }

}  // namespace lockstep::ptx
