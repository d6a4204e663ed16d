#pragma once

#include "virtual_gpu/jit/analysis/analysis.h"

namespace lockstep::jit {

/// Decides where a large kernel is cut into parts of bounded size. Values cross a cut through
/// memory, so a loop that fits in one part is never cut.
class PartPlanner {
 public:
  PartPlanner(const Graph& graph, const Analysis& analysis);

  /// To be asked in program order, wherever a cut is possible.
  bool startsPart(NodeId id);

 private:
  const Graph& graph_;
  std::vector<size_t> weightBefore_;  ///< By node.
  size_t total_ = 0;
  size_t partStart_ = 0;
};

}  // namespace lockstep::jit
