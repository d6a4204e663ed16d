// A lifted kernel with everything that it calls.
#pragma once

#include <string>
#include <vector>

#include "ir/counting.h"
#include "ir/facts.h"
#include "ir/operation.h"
#include "lockstep/error.h"

namespace lockstep::ir {

using BlockId = uint32_t;

struct BasicBlock {
  std::vector<Operation> operations;  ///< The last one, and no other, is a terminator.
  std::vector<BlockId> successors;
};

struct Function {
  std::string name;
  uint64_t address = 0;  ///< What CallIndirect finds it by; 0 if it cannot be called that way.
  std::vector<Variable> variables;
  std::vector<Variable> parameters;  ///< The variables that a call sets.
  std::vector<Type> resultTypes;
  std::vector<BasicBlock> blocks;  ///< The first is the entry.
  uint32_t valueCount = 0;
  /// The variables that are machine registers, with their names. Only ever shown.
  std::vector<std::pair<uint32_t, std::string>> registerNames = {};
};

/// The machine instruction that an operation came from.
struct Origin {
  std::string text;       ///< Only ever shown.
  uint64_t position = 0;  ///< Its line in a module of text, or its address in machine code.
  /// Its source line, then each call that was inlined to bring it here. Empty if unknown.
  std::vector<SourceLocation> source;
  Facts facts = {};
  Counting counting = {};
};

enum class Divergence : uint8_t {
  /// Lanes branch on their own, as in PTX, and all variables are per lane.
  ByBranch,
  /// The wave branches as one and switches lanes off with SetActive, as RDNA3 does.
  ByMask,
};

/// The bits of every NaN that an operation produces.
struct CanonicalNans {
  uint16_t f16 = 0x7fff;
  uint16_t bf16 = 0x7fff;
  uint32_t f32 = 0x7fffffff;
  uint64_t f64 = 0xfff8000000000000;
};

/// Threads fill waves in the order of their flat index; a wave starts with its threads active.
struct Program {
  unsigned lanes = 32;  ///< 32 or 64.
  Divergence divergence = Divergence::ByBranch;
  CanonicalNans nans;
  /// Shared memory past the end reads as zero and drops writes, instead of faulting.
  bool forgivingSharedMemory = false;
  /// Offsets of the argument buffer at which every launch has its block's size, as the 16-bit
  /// numbers x, y, z and 0. Only a hint, so the text form leaves it out.
  std::vector<uint32_t> blockSizeOffsets{};
  std::vector<Function> functions;  ///< The first is the kernel.
  std::vector<Origin> origins;
};

}  // namespace lockstep::ir
