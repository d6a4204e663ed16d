#pragma once

#include <span>

#include "isa/ptx/facts.h"
#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

/// How an instruction's @p is honoured.
enum class Guarding : uint8_t {
  Select,  ///< It only computes, so it runs in every lane and its writes are selected.
  Branch,  ///< It has effects, so lanes branch around it.
  Own,     ///< Its lifting function sees to the guard.
};

struct InstructionRow {
  /// Mnemonics, separated by spaces. One may include its first modifier, as "bar.warp" does.
  std::string_view names;
  void (*lift)(Instruction& in, Builder& b);
  Guarding guarding = Guarding::Select;
  ir::Facts facts = kArithmetic;
};

using InstructionFamily = std::span<const InstructionRow>;

// One for each file in instructions/.
InstructionFamily asyncCopyInstructions();
InstructionFamily atomicInstructions();
InstructionFamily barrierInstructions();
InstructionFamily bitInstructions();
InstructionFamily clusterInstructions();
InstructionFamily comparisonInstructions();
InstructionFamily controlInstructions();
InstructionFamily conversionInstructions();
InstructionFamily groupProductInstructions();
InstructionFamily integerInstructions();
InstructionFamily matrixMoveInstructions();
InstructionFamily matrixMultiplyInstructions();
InstructionFamily mbarrierInstructions();
InstructionFamily memoryInstructions();
InstructionFamily moveInstructions();
InstructionFamily stackInstructions();
InstructionFamily surfaceInstructions();
InstructionFamily tensorMapInstructions();
InstructionFamily tensorMemoryInstructions();
InstructionFamily textureInstructions();
InstructionFamily videoInstructions();
InstructionFamily warpInstructions();
/// These take the place of the integer ones of the same name when the type is a float.
InstructionFamily floatInstructions();

/// Fails if the instruction is not supported.
const InstructionRow& findInstruction(Instruction& in);

}  // namespace lockstep::ptx
