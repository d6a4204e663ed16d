// What code that takes over paused blocks assumes about them. The assumptions come from one such
// block, and are tested for each.
#pragma once

#include <string>

#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {

struct Resumption {
  struct Saved {
    uint32_t flat = 0;  ///< The variable of the flat kernel.
    uint32_t function = 0;
    uint32_t variable = 0;
    Type type = Type::B32;
    std::vector<bool> isLiveAt;  ///< By standpoint.
    Stride stride;
  };

  std::vector<engine::Standpoint> standpoints;  ///< Sorted.
  bool dividesWaves = false;                    ///< Lanes of one wave may stand apart.
  std::vector<Saved> saved;

  /// Of the kernel's parameters: those of enterAtStandpoints(), then `saved`.
  std::vector<Stride> strides() const;
  std::string toText() const;
};

/// The result also covers the blocks that `earlier` does, if that is given.
Resumption planResumption(const ir::Program& program, const engine::PausedBlock& block,
                          Dim3 blockSize, const Resumption* earlier);

/// Each wave's rows of Strand::incoming, or nothing if an assumption does not hold.
std::optional<std::vector<uint64_t>> packParameters(const Resumption& resumption,
                                                    const ir::Program& program,
                                                    const engine::PausedBlock& block,
                                                    Dim3 blockSize);

}  // namespace lockstep::jit
