#pragma once

#include <vector>

#include "ir/program.h"

namespace lockstep::jit {

/// Under Divergence::ByMask there is one more variable, after the function's own, for the active
/// lanes; and writing some lanes of a variable reads the others.
struct Liveness {
  std::vector<std::vector<ir::BlockId>> writers;  ///< By variable, in rising order.
  std::vector<std::vector<uint32_t>> liveIn;      ///< By block, in rising order.
};

inline bool merges(const ir::Function& flat, ir::Divergence divergence,
                   const ir::Operation& operation) {
  return divergence == ir::Divergence::ByMask && operation.opcode == ir::Opcode::Set &&
         flat.variables[operation.immediate].shape == ir::Shape::PerLane;
}

Liveness findLiveVariables(const ir::Function& flat, ir::Divergence divergence);

}  // namespace lockstep::jit
