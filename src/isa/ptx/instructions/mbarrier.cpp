// Barrier objects in shared memory.
#include "isa/ptx/instructions/mbarrier.h"

#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"

namespace lockstep::ptx {
namespace {

/// Its offset. Every arrival releases and every wait acquires, whatever they ask for.
Value takeMbarrier(Instruction& in, size_t index) {
  in.type("b64");
  in.accept("relaxed acquire release cta cluster");
  return in.sharedOffset(index, takeSpace(in));
}

/// Gives the barrier as it was.
Value signal(Builder& b, Value barrier, Value arrivals, Value dropped, Value bytes) {
  const std::vector<Value> halves =
      b.request(ir::Unit::SignalBarrier, {barrier, arrivals, dropped, bytes}, 2);
  return b.join(halves[0], halves[1]);
}

void mbarrierInit(Instruction& in, Builder& b) {
  const auto countOfOne =
      std::bit_cast<uint64_t>(ir::BarrierWord{.pending = 1, .bytes = 0, .expected = 1, .phase = 0});
  const Value barrier = takeMbarrier(in, 0);
  const Value word = b.mul(b.zeroExtend(in.read(1, kU32)), countOfOne);
  b.store(sized({}, ir::Space::Shared, 8), barrier, {&word, 1});
}

void mbarrierInval(Instruction& in, Builder& /*b*/) { takeMbarrier(in, 0); }

void mbarrierArrive(Instruction& in, Builder& b) {
  in.accept("noComplete");
  const bool expects = in.take("expect_tx");
  const Value barrier = takeMbarrier(in, 1);
  const Value none = b.b32(0);
  const Value count = !expects && in.operandCount() > 2 ? in.read(2, kU32) : b.b32(1);
  in.write(0, kU64,
           signal(b, barrier, count, in.has("arrive_drop") ? count : none,
                  expects ? in.read(2, kU32) : none));
}

void mbarrierTransactions(Instruction& in, Builder& b) {
  const Value barrier = takeMbarrier(in, 0);
  const Value bytes = in.read(1, kU32);
  signal(b, barrier, b.b32(0), b.b32(0), in.has("expect_tx") ? bytes : negate(b, bytes));
}

void mbarrierWait(Instruction& in, Builder& b) {
  const Value barrier = takeMbarrier(in, 1);
  const Value parity = in.take("parity")
                           ? in.read(2, kU32)
                           : b.truncate(b.shrU(in.read(2, kU64), ir::BarrierWord::kPhaseShift));
  if (in.has("try_wait") && in.operandCount() > 3) in.read(3, kU32);
  in.write(0, kPredicate, b.ne(b.request(ir::Unit::TestBarrier, {barrier, parity}, 1).front(), 0));
}

void mbarrierPendingCount(Instruction& in, Builder& b) {
  in.write(0, kU32,
           field(b, b.truncate(in.read(1, in.type("b64"))), 0, ir::BarrierWord::kCountBits));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"mbarrier.init", mbarrierInit, Guarding::Branch, kWait},
    {"mbarrier.inval", mbarrierInval, Guarding::Branch, kWait},
    {"mbarrier.arrive mbarrier.arrive_drop", mbarrierArrive, Guarding::Branch, kWait},
    {"mbarrier.expect_tx mbarrier.complete_tx", mbarrierTransactions, Guarding::Branch, kWait},
    {"mbarrier.test_wait mbarrier.try_wait", mbarrierWait, Guarding::Branch, kWait},
    {"mbarrier.pending_count", mbarrierPendingCount, Guarding::Select, kWait},
});

}  // namespace

// Without .noinc the pending count goes up by one and down again, which changes nothing.
void arriveAfterCopies(Instruction& in, Builder& b) {
  in.require("arrive");
  const Value barrier = takeMbarrier(in, 0);
  if (in.take("noinc")) signal(b, barrier, b.b32(1), b.b32(0), b.b32(0));
}

void countBytes(Instruction& in, Builder& b, ir::Space space, unsigned bytes) {
  in.accept(kCountsBytes);
  if (in.operandCount() > 2)
    signal(b, in.sharedOffset(2, space), b.b32(0), b.b32(0), b.b32(-bytes));
}

InstructionFamily mbarrierInstructions() { return kRows; }

}  // namespace lockstep::ptx
