// From the manual's "Data Dependency Resolution" and its section on flat ordering.
#include "isa/amdgpu/counting.h"

#include <algorithm>

namespace lockstep::amdgpu {
namespace {

using ir::Pending;

Pending pendingOf(const Instruction& in) {
  const bool returns = std::ranges::any_of(in.registers, [](const RegisterOperand& operand) {
    return operand.written && operand.isVector();
  });
  switch (in.format) {
    case Format::Smem:
      return Pending::Unordered;
    case Format::Ds:
      return in.bit(17) ? Pending::GlobalShare : Pending::Shared;
    case Format::Flat:
      return returns ? Pending::GenericLoad : Pending::Shared;
    case Format::Global:
    case Format::Scratch:
    case Format::Mubuf:
      return returns ? Pending::VectorLoad : Pending::Nothing;
    default:
      return in.name.starts_with("s_sendmsg") ? Pending::Unordered : Pending::Nothing;
  }
}

/// A wait that adds a register to its count is taken to add nothing.
void readWaits(const Instruction& in, ir::Counting& counting) {
  if (in.name == "s_waitcnt") {
    counting.vectorWait = in.bits(10, 6);
    counting.scalarWait = in.bits(4, 6);
  } else if (in.name == "s_waitcnt_vmcnt") {
    counting.vectorWait = in.bits(0, 6);
  } else if (in.name == "s_waitcnt_lgkmcnt") {
    counting.scalarWait = in.bits(0, 6);
  } else if (in.name == "s_wait_idle") {
    counting.vectorWait = counting.scalarWait = 0;
  }
}

/// LLVM lists the destination of a 16-bit load among its sources too, as the last of them.
const RegisterOperand* keptByHalfLoad(const Instruction& in) {
  if (in.name.find("_load_") == std::string::npos || in.name.find("_d16") == std::string::npos)
    return nullptr;
  const RegisterOperand* last = nullptr;
  for (const RegisterOperand& operand : in.registers) {
    if (!operand.written && operand.first == in.registers.front().first && operand.count == 1)
      last = &operand;
  }
  return last;
}

}  // namespace

ir::Counting countingOf(const Instruction& instruction) {
  ir::Counting counting{.pending = pendingOf(instruction)};
  readWaits(instruction, counting);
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
