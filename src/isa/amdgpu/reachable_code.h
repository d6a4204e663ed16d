// The instructions that a kernel can reach, and where its calls and jumps lead.
#pragma once

#include <map>
#include <set>
#include <vector>

#include "isa/amdgpu/code_object.h"
#include "isa/amdgpu/decode/instruction.h"

namespace lockstep::amdgpu {

struct ReachableCode {
  uint64_t entry = 0;
  std::map<uint64_t, Instruction> instructions;
  /// The instructions after which the code or a function ends, so that running on is a fault.
  std::set<uint64_t> lastInstructions;
  /// The entry, and every place that is reached other than from the instruction before it.
  std::set<uint64_t> labels;
  /// By the address of a branch, call or jump. For one through registers this is a prediction,
  /// which assumes that calls keep the registers; it is absent if the code does not tell.
  std::map<uint64_t, uint64_t> targets;
  /// Where a call or jump without a known target may go, besides back to a caller.
  std::set<uint64_t> indirectTargets;

  /// The instructions that only such a call or jump leads to.
  std::set<uint64_t> uncertain;

  /// Where a wave may go next without entering or leaving a function.
  std::vector<uint64_t> successors(const Instruction& instruction) const;
};

inline bool isCall(const Instruction& instruction) {
  return instruction.flow == Flow::Call || instruction.flow == Flow::IndirectCall;
}

ReachableCode findReachableCode(const CodeObject& object, const KernelEntry& kernel);

}  // namespace lockstep::amdgpu
