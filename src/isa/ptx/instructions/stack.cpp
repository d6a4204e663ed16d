// Memory that a function takes from the stack while it runs.
#include <algorithm>
#include <array>
#include <bit>

#include "isa/ptx/instruction_table.h"

namespace lockstep::ptx {
namespace {

void stacksave(Instruction& in, Builder& b) {
  const DataType type = in.type("u32 u64");
  in.write(0, type, resize(b, b.get(in.lifter().stackTop()), type.carrier()));
}

void stackrestore(Instruction& in, Builder& b) {
  in.writeVariable(in.lifter().stackTop(),
                   resize(b, in.read(0, in.type("u32 u64")), ir::Type::B32));
}

void allocateOnStack(Instruction& in, Builder& b) {
  constexpr uint64_t kLeastAlignment = 8;
  const DataType type = in.type("u32 u64");
  const uint64_t alignment = in.operandCount() > 2 ? in.constant(2) : kLeastAlignment;
  if (alignment != 0 && !std::has_single_bit(alignment))
    in.fail("an alignment must be a power of two");
  const Value bytes = resize(b, in.read(1, type), ir::Type::B32);
  const Value start =
      roundUp(b, b.get(in.lifter().stackTop()), std::max(alignment, kLeastAlignment));
  in.writeVariable(in.lifter().stackTop(), b.add(start, bytes));
  in.write(0, type, resize(b, start, type.carrier()));
}

constexpr auto kRows = std::to_array<InstructionRow>({
    {"stacksave", stacksave},
    {"stackrestore", stackrestore},
    {"alloca", allocateOnStack},
});

}  // namespace

InstructionFamily stackInstructions() { return kRows; }

}  // namespace lockstep::ptx
