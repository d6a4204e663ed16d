// A block's named barriers.
#include <array>

#include "isa/ptx/instruction_table.h"

namespace lockstep::ptx {
namespace {

/// The IR has more barriers than a program may name.
Value readBarrier(Instruction& in, Builder& b, size_t index) {
  const Value id = in.read(index, kU32);
  if (b.constantBits(id).value_or(ir::kBarriers) < ir::kNamedBarriers) return id;
  return b.select(b.ltU(id, ir::kNamedBarriers), id, ir::kBarriers);
}

void reduceAcrossBlock(Instruction& in, Builder& b, bool aligned) {
  const std::string_view operation = in.require("popc and or");
  const DataType type = in.type(operation == "popc" ? "u32" : "pred");
  const bool counted = in.operandCount() > 3;
  const Value id = readBarrier(in, b, 1);
  const Value threads = counted ? in.read(2, kU32) : b.b32(0);
  const Value vote = in.read(counted ? 3 : 2, kPredicate);
  const Value votes =
      b.barrier(id, threads, operation == "and" ? b.bitNot(vote) : vote, !aligned).votes;
  in.write(0, type,
           operation == "popc"  ? votes
           : operation == "and" ? b.eq(votes, 0)
                                : b.ne(votes, 0));
}

void barrier(Instruction& in, Builder& b) {
  const bool aligned = in.take("aligned") || in.name() == "bar";
  in.accept("cta");
  const std::string_view action = in.require("sync arrive red");
  if (action == "red") return reduceAcrossBlock(in, b, aligned);
  const Value id = readBarrier(in, b, 0);
  if (action == "arrive") return b.barrierArrive(id, in.read(1, kU32));
  const Value threads = in.operandCount() > 1 ? in.read(1, kU32) : b.b32(0);
  b.barrier(id, threads, b.b1(false), !aligned);
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"bar barrier", barrier, Guarding::Branch, kWait},
});

}  // namespace

InstructionFamily barrierInstructions() { return kRows; }

}  // namespace lockstep::ptx
