// A block in the middle of its run, in the terms of the program, so that another engine can go on.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "ir/program.h"
#include "virtual_gpu/engine/row.h"

namespace lockstep::engine {

struct Spot {
  uint32_t function = 0;
  ir::BlockId block = 0;
  uint32_t operation = 0;

  auto operator<=>(const Spot&) const = default;
};

/// Where lanes go on: at the start of a basic block, or right after a barrier.
struct Standpoint {
  std::vector<Spot> path;  ///< The calls that led here, and then the next operation.
  /// Set if they first have to wait there for the whole block.
  std::optional<uint32_t> barrier = {};

  auto operator<=>(const Standpoint&) const = default;
};

struct PausedWave {
  struct Group {
    Standpoint standpoint;
    uint64_t lanes = 0;
  };

  std::vector<Group> groups;  ///< The other lanes have exited.
  uint64_t active = 0;        ///< Under Divergence::ByMask.
};

/// Valid until its runner runs again.
struct PausedBlock {
  uint64_t index = 0;
  const std::byte* shared = nullptr;
  const std::byte* local = nullptr;  ///< Of one wave after another.
  std::vector<PausedWave> waves;
  /// Empty for a variable that nothing reads.
  std::function<std::optional<Row>(unsigned wave, uint32_t function, uint32_t variable)> rowOf;
};

}  // namespace lockstep::engine
