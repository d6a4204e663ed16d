#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "isa/amdgpu/instruction.h"

namespace lockstep::amdgpu {

/// In cycles, by LLVM's scheduling model.
struct Timing {
  unsigned issueCycles = 1;
  unsigned latency = 1;
};

/// LLVM's disassembler for gfx1100. One thread uses it at a time.
class Disassembler {
 public:
  /// The wave size decides how many registers a lane mask takes.
  explicit Disassembler(unsigned lanes);
  ~Disassembler();

  /// The instruction at the start of `bytes`, or one word of Format::Illegal.
  Instruction decode(std::span<const std::byte> bytes, uint64_t address);

  Timing timingOf(const Instruction& instruction);

 private:
  struct Parts;

  unsigned lanes_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockstep::amdgpu
