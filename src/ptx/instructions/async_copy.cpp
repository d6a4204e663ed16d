// cp.async, and the barrier objects in shared memory that can track it. A copy is complete as soon
// as it is issued, so there is never one to wait for.
#include <array>

#include "ptx/instruction_table.h"
#include "ptx/instructions/addressing.h"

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

/// Without .noinc the pending count goes up by one and down again, which changes nothing.
void trackCopies(Instruction& in, Builder& b) {
  in.require("arrive");
  const Mbarrier barrier = takeMbarrier(in, 0, ir::Order::Release);
  if (in.take("noinc")) arrive(b, barrier, b.b32(1), false);
}

/// Copies `count` elements from operand 1 to operand 0, each moved on by `offset` if there is one.
void copy(Instruction& in, Builder& b, unsigned elementBytes, unsigned count,
          std::optional<Value> offset = {}) {
  Value from = in.pointer(1, ir::Space::Global).address;
  Value to = in.pointer(0, ir::Space::Shared).address;
  if (offset) {
    from = b.add(from, b.zeroExtend(*offset));
    to = b.add(to, *offset);
  }
  const std::vector<Value> data = b.load(sized({}, ir::Space::Global, elementBytes, count), from);
  b.store(sized({}, ir::Space::Shared, elementBytes, count), to, data);
}

/// Zeroes the destination, then copies the first `length` bytes one by one.
void copyPart(Instruction& in, Builder& b, unsigned words, ir::Variable length) {
  const std::vector zeros(words, b.b32(0));
  b.store(sized({}, ir::Space::Shared, 4, words), in.pointer(0, ir::Space::Shared).address, zeros);
  const ir::BlockId loop = b.newBlock();
  b.jump(loop);
  b.moveTo(loop);
  in.lifter().when(b.ne(b.get(length), 0), [&] {
    const Value last = b.sub(b.get(length), 1);
    copy(in, b, 1, 1, last);
    b.set(length, last);
    b.jump(loop);
  });
}

void copyAsync(Instruction& in, Builder& b) {
  in.require("shared shared::cta");
  in.require("global");
  const size_t operands = in.operandCount() - (in.has("L2::cache_hint") ? 1 : 0);
  takeCacheHints(in);
  const uint64_t bytes = in.constant(2);
  if (bytes != 4 && bytes != 8 && bytes != 16) in.fail("the size must be 4, 8 or 16");
  if (operands <= 3) return copy(in, b, 4, bytes / 4);

  // The fourth operand is the number of bytes to read, or a predicate that says to read none.
  const Operand& limit = in.operand(3);
  const bool ignores = limit.kind == Operand::Kind::Register &&
                       in.lifter().function().registers[limit.index].isPredicate();
  const Value given =
      ignores ? b.select(in.read(limit, kPredicate), 0, b.b32(bytes)) : in.read(limit, kU32);
  if (b.constantBits(given) == bytes) return copy(in, b, 4, bytes / 4);
  const ir::Variable length = b.newVariable(ir::Type::B32);
  b.set(length, given);
  in.lifter().when(b.leU(b.b32(bytes), given), [&] { copy(in, b, 4, bytes / 4); });
  in.lifter().when(b.ltU(b.get(length), bytes), [&] { copyPart(in, b, bytes / 4, length); });
}

void cpAsync(Instruction& in, Builder& b) {
  if (in.has("bulk")) in.fail("bulk copies need sm_90, and the virtual GPU runs PTX up to sm_89");
  const std::string_view action = in.require("ca cg commit_group wait_group wait_all mbarrier");
  if (action == "ca" || action == "cg") copyAsync(in, b);
  if (action == "mbarrier") trackCopies(in, b);
  if (action == "wait_group") in.constant(0);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"cp.async", cpAsync, Guarding::Branch},
    {"mbarrier.init", mbarrierInit, Guarding::Branch},
    {"mbarrier.inval", mbarrierInval, Guarding::Branch},
    {"mbarrier.arrive mbarrier.arrive_drop", mbarrierArrive, Guarding::Branch},
    {"mbarrier.test_wait mbarrier.try_wait", mbarrierWait, Guarding::Branch},
    {"mbarrier.pending_count", mbarrierPendingCount},
});

}  // namespace

InstructionFamily asyncCopyInstructions() { return kRows; }

}  // namespace lockstep::ptx
