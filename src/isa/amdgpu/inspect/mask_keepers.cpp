#include "isa/amdgpu/inspect/mask_keepers.h"

#include <algorithm>

#include "isa/amdgpu/inspect/code.h"

namespace lockstep::isa {
namespace {

using amdgpu::Instruction;
using amdgpu::kExec;
using amdgpu::kFirstVgpr;

bool passesMaskOn(const Instruction& instruction) {
  if (writes(instruction, kExec)) {
    return isMaskOperation(instruction, "s_or_saveexec") ||
           isMaskOperation(instruction, "s_and_not1_saveexec");
  }
  return isMaskOperation(instruction, "s_mov") || isMaskOperation(instruction, "s_xor") ||
         isMaskOperation(instruction, "s_or") ||
         (isMaskOperation(instruction, "s_and") && reads(instruction, kExec));
}

unsigned slotOf(const Instruction& scratch) { return amdgpu::kOperandCodes + scratch.bits(0, 13); }

}  // namespace

bool isMaskOperation(const Instruction& instruction, std::string_view stem) {
  const std::string_view name = instruction.name;
  return name.starts_with(stem) &&
         (name.substr(stem.size()) == "_b32" || name.substr(stem.size()) == "_b64");
}

bool MaskKeepers::isReadBy(const Instruction& instruction) const {
  return instruction.isScalar() && std::ranges::any_of(places_, [&](const auto& place) {
           return reads(instruction, place.first);
         });
}

void MaskKeepers::step(const Instruction& instruction) {
  if (places_.empty()) return;
  const std::string& name = instruction.name;
  if (name == "v_writelane_b32" || name == "v_readlane_b32") {
    const unsigned lane = amdgpu::inlineInteger(instruction.bits(41, 9)).value_or(-1);
    const bool spills = name == "v_writelane_b32";
    const std::pair from(instruction.bits(32, 9), spills ? 0 : lane);
    const std::pair to(instruction.bits(0, 8) + (spills ? kFirstVgpr : 0), spills ? lane : 0);
    places_.erase(to);
    if (places_.contains(from)) places_.insert(to);
  } else if (name == "scratch_store_b32") {
    copy(kFirstVgpr + instruction.bits(40, 8), slotOf(instruction));
  } else if (name == "scratch_load_b32") {
    copy(slotOf(instruction), kFirstVgpr + instruction.bits(56, 8));
  } else if (name == "v_mov_b32" && instruction.format == amdgpu::Format::Vop1) {
    copy(instruction.bits(0, 9), kFirstVgpr + instruction.bits(17, 8));
  } else {
    const bool passes = passesMaskOn(instruction) && isReadBy(instruction);
    for (const amdgpu::RegisterOperand& operand : instruction.registers) {
      if (operand.written) forget(operand.first, operand.count);
    }
    if (passes) add(instruction.sdst());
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
