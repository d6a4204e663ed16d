#include "isa/amdgpu/inspect/mask_keepers.h"

#include <algorithm>

#include "isa/amdgpu/inspect/code.h"

namespace lockstep::isa {
namespace {

using amdgpu::Instruction;
using amdgpu::kExec;
using amdgpu::kFirstVgpr;

bool passesMaskOn(const Instruction& instruction) {
  if (instruction.writes(kExec)) {
    return instruction.is(Role::OrSaveExec) || instruction.is(Role::AndNotSaveExec);
  }
  return instruction.is(Role::Move) || instruction.is(Role::Xor) || instruction.is(Role::Or) ||
         (instruction.is(Role::And) && instruction.reads(kExec));
}

unsigned slotOf(const Instruction& scratch) {
  return amdgpu::kOperandCodes + (scratch.fields.offset & UINT16_MAX);
}

bool movesScratchWord(const Instruction& instruction, amdgpu::Traits::Access access) {
  return instruction.format == amdgpu::Format::Scratch && instruction.traits.access == access &&
         instruction.traits.bits == 32;
}

}  // namespace

bool MaskKeepers::isReadBy(const Instruction& instruction) const {
  return instruction.isScalar() && std::ranges::any_of(places_, [&](const auto& place) {
           return instruction.reads(place.first);
         });
}

void MaskKeepers::step(const Instruction& instruction) {
  if (places_.empty()) return;
  const amdgpu::Fields& fields = instruction.fields;
  if (instruction.is(Role::WriteLane) || instruction.is(Role::ReadLane)) {
    const unsigned lane = amdgpu::inlineInteger(fields.src1).value_or(-1);
    const bool spills = instruction.is(Role::WriteLane);
    const std::pair from(fields.src0, spills ? 0 : lane);
    const std::pair to(fields.vdst + (spills ? kFirstVgpr : 0), spills ? lane : 0);
    places_.erase(to);
    if (places_.contains(from)) places_.insert(to);
  } else if (movesScratchWord(instruction, amdgpu::Traits::Access::Store)) {
    copy(fields.vdata, slotOf(instruction));
  } else if (movesScratchWord(instruction, amdgpu::Traits::Access::Load)) {
    copy(slotOf(instruction), kFirstVgpr + fields.vdst);
  } else if (instruction.is(Role::VectorMove) && instruction.format == amdgpu::Format::Vop1) {
    copy(fields.src0, kFirstVgpr + fields.vdst);
  } else {
    const bool passes = passesMaskOn(instruction) && isReadBy(instruction);
    for (const amdgpu::RegisterOperand& operand : instruction.registers) {
      if (operand.written) forget(operand.first, operand.count);
    }
    if (passes) add(instruction.fields.sdst);
  }
}

void MaskKeepers::copy(unsigned from, unsigned to) {
  if (from == to) return;
  forget(to, 1);
  for (const auto& [place, lane] : places_) {
    if (place == from) places_.insert({to, lane});
  }
}

void MaskKeepers::forget(unsigned first, unsigned count) {
  places_.erase(places_.lower_bound({first, 0}), places_.lower_bound({first + count, 0}));
}

}  // namespace lockstep::isa
