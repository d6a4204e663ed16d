#include "virtual_gpu/jit/codegen/parts.h"

namespace lockstep::jit {
namespace {

// In units of the time that LLVM takes over one arithmetic operation.
constexpr size_t kPartWeight = 1500;
constexpr size_t kMaxUncutWeight = 3 * kPartWeight;
constexpr size_t kRegularAccessWeight = 8;
constexpr size_t kScatteredAccessWeight = 30;

}  // namespace

PartPlanner::PartPlanner(const Graph& graph, const Analysis& analysis)
    : graph_(graph), weightBefore_(graph.nodes.size()) {
  for (const Block& block : graph.blocks) {
    total_ += block.phis.size();
    for (const NodeId id : block.body) {
      weightBefore_[id] = total_;
      const Node& node = graph[id];
      if (node.op == Op::Load || node.op == Op::Store || node.op == Op::Atomic) {
        total_ +=
            analysis[node.operands[0]].isVarying() ? kScatteredAccessWeight : kRegularAccessWeight;
      } else if (node.op == Op::MatrixProduct || node.op == Op::Unit) {
        total_ += node.operands.size() + node.results.size();
      } else if (node.op != Op::Result && node.op != Op::BranchLanes) {
        ++total_;
      }
    }
  }
}

bool PartPlanner::startsPart(NodeId id) {
  if (total_ <= kMaxUncutWeight || weightBefore_[id] - partStart_ < kPartWeight) return false;
  if (const BlockId header = graph_.blocks[graph_[id].block].loop; header != kNone) {
    const NodeId first = graph_.blocks[header].body.front();
    const NodeId last = graph_.blocks[graph_.blocks[header].latch].body.back();
    if (weightBefore_[last] - weightBefore_[first] <= kMaxUncutWeight) return false;
  }
  partStart_ = weightBefore_[id];
  return true;
}

}  // namespace lockstep::jit
