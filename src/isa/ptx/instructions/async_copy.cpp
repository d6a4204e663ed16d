// cp.async. Its bulk forms are in bulk_copy.cpp.
#include <array>

#include "isa/ptx/instruction_table.h"
#include "isa/ptx/instructions/addressing.h"
#include "isa/ptx/instructions/bulk_copy.h"
#include "isa/ptx/instructions/mbarrier.h"

namespace lockstep::ptx {
namespace {

ir::Access lateStore(unsigned elementBytes, unsigned count) {
  return sized({.isAsynchronous = true}, ir::Space::Shared, elementBytes, count);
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
  b.store(lateStore(elementBytes, count), to, data);
}

/// Zeroes the destination, then copies the first `length` bytes one by one.
void copyPart(Instruction& in, Builder& b, unsigned words, ir::Variable length) {
  const std::vector zeros(words, b.b32(0));
  b.store(lateStore(4, words), in.pointer(0, ir::Space::Shared).address, zeros);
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
  if (in.take("bulk")) return copyInBulk(in, b);
  const std::string_view action = in.require("ca cg commit_group wait_group wait_all mbarrier");
  if (action == "ca" || action == "cg") return copyAsync(in, b);
  in.facts() = kWait;
  if (action == "commit_group") return b.commitCopies(ir::Pipe::Copies);
  b.awaitCopies(ir::Pipe::Copies,
                action == "wait_group" ? static_cast<uint32_t>(in.constant(0)) : ir::kAllCopies);
  if (action == "mbarrier") arriveAfterCopies(in, b);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"cp.async", cpAsync, Guarding::Branch, kMemory},
    {"cp.reduce", reduceInBulk, Guarding::Branch, kMemory},
});

}  // namespace

InstructionFamily asyncCopyInstructions() { return kRows; }

}  // namespace lockstep::ptx
