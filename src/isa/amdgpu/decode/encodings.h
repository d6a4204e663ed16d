// Where each generation keeps the fields of its instructions.
#pragma once

#include <vector>

#include "isa/amdgpu/decode/instruction.h"

namespace lockstep::amdgpu {

Format formatOf(Generation generation, uint32_t firstWord);

/// The bits of each field that only some opcodes of a format use. Hardware ignores them in the
/// others, but LLVM wants them zero, and not every assembler makes them so.
std::vector<uint64_t> optionalFields(Generation generation, Format format);

/// Needs the instruction's generation, words, size, format and traits.
Fields fieldsOf(const Instruction& instruction);

}  // namespace lockstep::amdgpu
