#include "isa/amdgpu/lift/polling.h"

#include <algorithm>
#include <bitset>
#include <ranges>

namespace lockstep::amdgpu {
namespace {

using Registers = std::bitset<kOperandCodes>;

/// EXEC is left out of what vector instructions read: it masks their results, but is no input.
Registers registersOf(const Instruction& instruction, bool written) {
  Registers set;
  for (const RegisterOperand& operand : instruction.registers) {
    const bool masks = !written && operand.implicit && operand.first == kExec;
    if (operand.written != written || (masks && !instruction.isScalar())) continue;
    for (unsigned index = 0; index < operand.count; ++index) set.set(operand.first + index);
  }
  return set;
}

bool loadsLds(const Instruction& instruction) {
  return instruction.format == Format::Ds && instruction.traits.access == Traits::Access::Load;
}

}  // namespace

bool closesLdsPollingLoop(const ReachableCode& code, const Instruction& branch) {
  const uint64_t head = branch.branchTarget();
  if (head > branch.address) return false;
  const auto body = std::ranges::subrange(code.instructions.lower_bound(head),
                                          code.instructions.upper_bound(branch.address)) |
                    std::views::values;
  const auto isBarrier = [](const Instruction& each) { return each.is(Role::Barrier); };
  if (std::ranges::none_of(body, loadsLds) || std::ranges::any_of(body, isBarrier)) return false;

  Registers polled;
  // The second pass finds an exit that comes before the load that decides it.
  for (int pass = 0; pass < 2; ++pass) {
    for (const Instruction& instruction : body) {
      const Registers written = registersOf(instruction, true);
      const bool depends = (registersOf(instruction, false) & polled).any();
      if (instruction.flow == Flow::ConditionalBranch && depends) {
        const uint64_t target = instruction.branchTarget();
        if (target <= head || target > branch.address) return true;
      }
      polled = depends || loadsLds(instruction) ? polled | written : polled & ~written;
    }
  }
  return false;
}

}  // namespace lockstep::amdgpu
