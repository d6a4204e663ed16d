// A function's blocks, and where its subgroup operations need to know which lanes are together.
//
// In SPIR-V, lanes part at a branch and meet at the merge block that its header names. LLVM and the
// hardware know no merge blocks: lanes that break out of a loop on different trips would meet too
// early. So the mask of lanes is a value, split by a ballot at a branch and restored at a merge.
#pragma once

#include <functional>

#include "compiler/spirv/module.h"

namespace lockstep::compiler::spirv {

struct FlowNode {
  const Block* block = nullptr;
  std::vector<size_t> successors = {};  ///< In the order of the branch's operands.
  size_t predecessors = 0;
  bool isLoop = false;
  /// The header whose lanes come together here, if it is a merge block or a continue target.
  std::optional<size_t> header = {};
  bool continues = false;
  bool usesLanes = false;

  /// Whether the mask must be right on arriving from an earlier block, and inside this one.
  bool needsLanesAtEntry = false;
  bool needsLanes = false;
  /// Whether all the lanes of `header` arrive.
  bool isReachedByAll = false;
};

/// The reachable blocks, each after its predecessors but for the back edges of loops.
std::vector<FlowNode> analyseFlow(const Function& function,
                                  const std::function<bool(const Instruction&)>& usesLanes);

/// Whether the branch must say which lanes take this edge.
bool edgeNeedsLanes(std::span<const FlowNode> nodes, size_t from, size_t to);

}  // namespace lockstep::compiler::spirv
