#pragma once

#include <span>

#include "virtual_gpu/engine/wave_memory.h"

namespace lockstep::interpreter {

/// Lanes of one wave that another engine has run up to a place from which they can only fail. From
/// there on they wait for nobody, and do not return from the function that they are in.
struct DoomedLanes {
  engine::WaveMemory memory;
  uint64_t block = 0;
  unsigned wave = 0;
  uint64_t lanes = 0;
  uint64_t active = 0;  ///< Other than `lanes` only under Divergence::ByMask.
  uint32_t function = 0;
  ir::BlockId start = 0;
  /// A word for each lane of each of ir::variablesReadFrom(). Undefined ones at the end may lack.
  std::span<const uint64_t> variables;
};

}  // namespace lockstep::interpreter
