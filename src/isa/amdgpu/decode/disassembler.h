#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include <unordered_map>
#include "isa/amdgpu/decode/instruction.h"
#include "target/target.h"

namespace lockstep::amdgpu {

/// In cycles, by LLVM's scheduling model.
struct Timing {
  unsigned issueCycles = 1;
  unsigned latency = 1;
};

/// Decodes instructions, with LLVM's disassembler for their names, sizes and registers.
/// One thread uses it at a time.
class Disassembler {
 public:
  /// The wave size decides how many registers a lane mask takes.
  Disassembler(const Target& target, unsigned lanes);
  ~Disassembler();

  /// The instruction at the start of `bytes`, or one word of Format::Illegal.
  Instruction decode(std::span<const std::byte> bytes, uint64_t address);

  Timing timingOf(const Instruction& instruction);

 private:
  struct Parts;

  /// Its common name, and what that says.
  const std::pair<std::string, Traits>& named(const std::string& ownName);

  Generation generation_;
  unsigned lanes_;
  std::unordered_map<std::string, std::pair<std::string, Traits>> names_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace lockstep::amdgpu
