// From the manual's "Data Dependency Resolution" and its section on flat ordering.
#include "isa/amdgpu/decode/counting.h"

#include <algorithm>

namespace lockstep::amdgpu {
namespace {

ir::Pending pendingOf(const Instruction& in) {
  if (in.format == Format::Smem || in.is(Role::SendMessage)) return {.scalar = ir::kUnordered};
  if (in.format == Format::Ds)
    return {.scalar = in.fields.gds != 0 ? ir::kGlobalShareAccesses : ir::kSharedAccesses};
  if (!in.isVectorMemory() || in.is(Role::InvalidateCache)) return {};
  const bool returns = std::ranges::any_of(in.registers, [](const RegisterOperand& operand) {
    return operand.written && operand.isVector();
  });
  return {returns ? ir::kVectorLoads : ir::kVectorStores,
          in.format == Format::Flat ? ir::kSharedAccesses : ir::kNoQueue};
}

/// A wait that adds a register to its count is taken to add nothing.
ir::Counting::Waits waitsOf(const Instruction& in) {
  if (in.is(Role::WaitForAll)) return {};
  ir::Counting::Waits waits = ir::Counting::kNoWaits;
  if (in.is(Role::Wait) || in.is(Role::WaitForLoads)) waits[ir::kLoadCounter] = in.fields.loadCount;
  if (in.is(Role::Wait) || in.is(Role::WaitForScalars))
    waits[ir::kScalarCounter] = in.fields.scalarCount;
  if (in.is(Role::WaitForStores)) waits[ir::kStoreCounter] = in.fields.storeCount;
  return waits;
}

/// LLVM lists the destination of a 16-bit load among its sources too, as the last of them.
const RegisterOperand* keptByHalfLoad(const Instruction& in) {
  if (in.traits.access != Traits::Access::Load || in.traits.half == Half::Both) return nullptr;
  const RegisterOperand* last = nullptr;
  for (const RegisterOperand& operand : in.registers) {
    if (!operand.written && operand.first == in.registers.front().first && operand.count == 1)
      last = &operand;
  }
  return last;
}

}  // namespace

ir::Counting countingOf(const Instruction& instruction) {
  ir::Counting counting{pendingOf(instruction), waitsOf(instruction)};
  const RegisterOperand* kept = keptByHalfLoad(instruction);
  for (const RegisterOperand& operand : instruction.registers) {
    // No load can write these, and most instructions use one of them.
    const bool neverLoaded = operand.first >= kNull && !operand.isVector();
    if (neverLoaded || &operand == kept) continue;
    const uint8_t halves = operand.half == Half::Both ? 3 : operand.half == Half::Low ? 1 : 2;
    for (uint16_t index = operand.first;
         index < std::min<unsigned>(operand.first + operand.count, kOperandCodes); ++index)
      counting.registers.push_back({index, halves, operand.written});
  }
  return counting;
}

}  // namespace lockstep::amdgpu
