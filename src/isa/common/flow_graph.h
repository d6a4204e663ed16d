// Basic blocks over a numbered list of instructions.
#pragma once

#include <cstdint>
#include <vector>

#include "lockstep/inspect.h"

namespace lockstep::isa {

using Indices = std::vector<uint32_t>;

constexpr uint32_t kNowhere = UINT32_MAX;

struct FlowGraph {
  /// `next` lists where control can go after each instruction.
  explicit FlowGraph(std::vector<Indices> next);

  /// Every block, each after those that lead to it, the back edges of loops aside.
  Indices forwardOrder() const;

  /// For each block, the first that every path from it to an exit goes through, or kNowhere.
  Indices postDominators() const;

  std::vector<Indices> next;  ///< By instruction, as are the two that follow.
  std::vector<Indices> previous;
  Indices blockOf;
  std::vector<InspectedBlock> blocks;
  std::vector<Indices> predecessors;  ///< By block.
};

}  // namespace lockstep::isa
