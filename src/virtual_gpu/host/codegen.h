// What the JIT knows of the processor that it generates code for.
#pragma once

#include <string>

namespace llvm {
class IRBuilderBase;
class Value;
}  // namespace llvm

namespace lockstep::host {

struct Processor {
  std::string cpu;
  std::string features;
  unsigned registerBytes = 0;  ///< Of all vector registers together.
  /// The narrowest element of a masked store, in bytes; 0 if there is no such instruction.
  unsigned maskedStoreBytes = 0;
  bool convertsWideIntegers = false;  ///< Vectors of them, from and to binary64.
  bool convertsHalves = false;
  /// permuteWords() handles this many lanes at once; 0 if it cannot be used.
  unsigned permutedLanes = 0;
  /// Refining estimateInverseRoots() is faster than its instruction for square roots.
  bool hasSlowDivider = false;
};

/// This machine, as far as LOCKSTEP_SIMD allows.
const Processor& thisProcessor();

/// Each lane gets the word of the lane that `sources` names, modulo their number.
llvm::Value* permuteWords(llvm::IRBuilderBase& builder, const Processor& processor,
                          llvm::Value* words, llvm::Value* sources);

/// Good to 14 bits, for a multiple of 16 floats.
llvm::Value* estimateInverseRoots(llvm::IRBuilderBase& builder, llvm::Value* floats);

}  // namespace lockstep::host
