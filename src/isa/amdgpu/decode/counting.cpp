// From the manual's "Data Dependency Resolution" and its section on flat ordering.
#include "isa/amdgpu/decode/counting.h"

#include <algorithm>

namespace lockstep::amdgpu {
namespace {

ir::Pending pendingOf(const Instruction& in) {
  if (in.format == Format::Smem || in.is(Role::SendMessage)) return {.scalar = ir::kUnordered};
  if (in.format == Format::Ds)
    return {.scalar = in.fields.gds != 0 ? ir::kGlobalShareAccesses : ir::kSharedAccesses};
  if (!in.isVectorMemory()) return {};
  const bool invalidates = in.is(Role::InvalidateCache);
  if (invalidates && in.generation != Generation::Gfx12) return {};
  const bool returns = std::ranges::any_of(in.registers, [](const RegisterOperand& operand) {
    return operand.written && operand.isVector();
  });
  // gfx9 counts its stores among its loads.
  return {returns || invalidates || in.generation == Generation::Gfx9 ? ir::kVectorLoads
                                                                      : ir::kVectorStores,
          in.format == Format::Flat ? ir::kSharedAccesses : ir::kNoQueue};
}

/// A wait that adds a register to its count is taken to add nothing.
ir::Counting::Waits waitsOf(const Instruction& in) {
  if (in.is(Role::WaitForAll)) return {};
  ir::Counting::Waits waits = ir::Counting::kNoWaits;
  const Fields& fields = in.fields;
  const bool waitsForTwo =
      in.is(Role::WaitForLoadsAndShared) || in.is(Role::WaitForStoresAndShared);
  if (in.is(Role::Wait) || in.is(Role::WaitForLoads) || in.is(Role::WaitForLoadsAndShared))
    waits[ir::kLoadCounter] = fields.loadCount;
  if (in.is(Role::WaitForStores) || in.is(Role::WaitForStoresAndShared))
    waits[ir::kStoreCounter] = fields.storeCount;
  if (in.is(Role::WaitForShared) || waitsForTwo) waits[ir::kSharedCounter] = fields.sharedCount;
  // The greatest count that the field holds asks for no wait.
  const unsigned none = in.generation == Generation::Gfx9    ? 15
                        : in.generation == Generation::Gfx12 ? 31
                                                             : ir::kMostOutstanding;
  if ((in.is(Role::Wait) || in.is(Role::WaitForScalars)) && fields.scalarCount != none) {
    waits[ir::kScalarCounter] = fields.scalarCount;
    if (in.generation != Generation::Gfx12) waits[ir::kSharedCounter] = fields.scalarCount;
  }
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
  ir::Counting counting{pendingOf(instruction), waitsOf(instruction),
                        instruction.generation == Generation::Gfx12};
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
