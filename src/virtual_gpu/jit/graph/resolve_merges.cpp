// A write under a lane mask merges new and old lanes, which costs a blend and hides that the new
// value is uniform or regular. Most readers run under the same mask or a narrower one, so they can
// use the new value as it is. narrow() gives a node that is right only in the lanes of a mask.
#include <algorithm>
#include <map>

#include "virtual_gpu/jit/graph/mask_algebra.h"
#include "virtual_gpu/jit/graph/passes.h"
#include "virtual_gpu/jit/graph/rewriter.h"

namespace lockstep::jit {
namespace {

class MergeNarrower : public Rewriter {
 public:
  explicit MergeNarrower(Graph& graph) : Rewriter(graph), perLane_(graph.nodes.size()) {
    findPerLanePhis();
  }

 private:
  // One instruction's operations are far shallower than this.
  static constexpr unsigned kMaxDepth = 100;

  NodeId rewrite(NodeId id) override {
    std::vector<NodeId>& operands = graph_[id].operands;
    switch (graph_[id].op) {
      case Op::Merge:
        operands[1] = narrow(operands[1], operands[0]);
        while (is(operands[2], Op::Merge) &&
               isSubset(graph_, operandOf(operands[2], 0), operands[0]))
          operands[2] = operandOf(operands[2], 2);
        break;
      case Op::And: {
        // The older one is the mask, and must stay the node that the merges name.
        const size_t newer = graph_[operands[1]].sequence > graph_[operands[0]].sequence ? 1 : 0;
        narrowBallot(operands[newer], operands[1 - newer]);
        break;
      }
      case Op::Load:
      case Op::Store:
      case Op::Atomic:
      case Op::Service:
        if (graph_[id].access.perWave) break;
        for (size_t at = 0; at + 1 < operands.size(); ++at) {
          operands[at] = narrow(operands[at], operands.back());
        }
        break;
      default:
        break;
    }
    return id;
  }

  void narrowBallot(NodeId& ballot, NodeId mask) {
    if (!is(ballot, Op::Ballot)) return;
    ballot = insert({Op::Ballot, graph_.maskType(), {narrow(operandOf(ballot, 0), mask)}});
  }

  NodeId narrow(NodeId id, NodeId mask, unsigned depth = 0) {
    id = readThrough(id, mask);
    if (is(id, Op::LaneBit)) return narrowLaneBit(id, mask);
    if (!isLaneWise(graph_[id].op) || depth == kMaxDepth || isNarrow(id)) return id;

    const auto known = narrowed_.find({id, mask});
    if (known != narrowed_.end() && isAvailable(known->second)) return known->second;
    Node copy = graph_[id];
    for (NodeId& operand : copy.operands) operand = narrow(operand, mask, depth + 1);
    const NodeId result = copy.operands == graph_[id].operands ? id : insert(std::move(copy));
    narrowed_[{id, mask}] = result;
    return result;
  }

  /// Narrows only merges and phis, and so needs no place for new nodes.
  NodeId readThrough(NodeId id, NodeId mask) {
    for (unsigned depth = 0; is(id, Op::Merge) && depth < kMaxDepth; ++depth) {
      if (isSubset(graph_, mask, operandOf(id, 0))) return markNarrow(operandOf(id, 1));
      if (!areDisjoint(graph_, mask, operandOf(id, 0))) return id;
      id = operandOf(id, 2);
    }
    if (!is(id, Op::Phi) || id >= perLane_.size() || !perLane_[id]) return id;
    if (!isSubset(graph_, mask, graph_.blocks[graph_[id].block].entryMask)) return id;
    const auto [twin, isNew] = twins_.emplace(id, kNone);
    if (isNew) {
      twin->second = addPhi(graph_[id].block, graph_[id].type);
      originals_[twin->second] = id;
    }
    return twin->second;
  }

  /// A comparison comes back from its mask register as LaneBit(And(Ballot(comparison), mask)).
  NodeId narrowLaneBit(NodeId id, NodeId mask) {
    const NodeId bits = operandOf(id, 0);
    if (isSubset(graph_, mask, bits)) return constant(Type::B1, 1);
    if (!is(bits, Op::And)) return id;
    for (const size_t first : {0, 1}) {
      const NodeId ballot = operandOf(bits, first);
      if (is(ballot, Op::Ballot) && isSubset(graph_, mask, operandOf(bits, 1 - first))) {
        return operandOf(ballot, 0);
      }
    }
    return id;
  }

  /// The twin of a phi is right in the lanes that are active on entry to its block.
  NodeId phiInput(NodeId phi, size_t edge) override {
    const NodeId original = originals_.at(phi);
    const BlockId block = graph_[phi].block;
    NodeId mask = graph_.blocks[block].entryMask;
    if (is(mask, Op::Phi) && graph_[mask].block == block) mask = latest(operandOf(mask, edge));
    return readThrough(latest(operandOf(original, edge)), mask);
  }

  /// What a merge writes has been narrowed already, so a reader need not look into it again.
  NodeId markNarrow(NodeId id) {
    if (narrow_.size() <= id) narrow_.resize(graph_.nodes.size());
    narrow_[id] = true;
    return id;
  }

  bool isNarrow(NodeId id) const { return id < narrow_.size() && narrow_[id]; }

  void findPerLanePhis() {
    const auto hasMerge = [&](NodeId input) { return is(input, Op::Merge) || perLane_[input]; };
    for (bool changed = true; changed;) {
      changed = false;
      for (const Block& block : graph_.blocks) {
        for (const NodeId phi : block.phis) {
          if (perLane_[phi] || std::ranges::none_of(graph_[phi].operands, hasMerge)) continue;
          perLane_[phi] = changed = true;
        }
      }
    }
  }

  std::vector<bool> perLane_;
  std::vector<bool> narrow_;
  std::map<std::pair<NodeId, NodeId>, NodeId> narrowed_;
  std::map<NodeId, NodeId> twins_;
  std::map<NodeId, NodeId> originals_;
};

class MergeLowerer : public Rewriter {
 public:
  using Rewriter::Rewriter;

 private:
  NodeId rewrite(NodeId id) override {
    if (!is(id, Op::Merge)) return id;
    const NodeId mask = operandOf(id, 0);
    if (graph_.isAllOnes(mask) || is(operandOf(id, 2), Op::Undefined)) return operandOf(id, 1);
    return select(insert({Op::LaneBit, Type::B1, {mask}}), operandOf(id, 1), operandOf(id, 2));
  }
};

}  // namespace

void resolveMerges(Graph& graph) {
  MergeNarrower(graph).run();
  for (Block& block : graph.blocks) block.entryMask = kNone;
  MergeLowerer(graph).run();
}

}  // namespace lockstep::jit
