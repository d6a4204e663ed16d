// Machine code keeps a 64-bit value in two registers, adds it in two steps with a carry, and saves
// and restores lane masks with logic. This pass finds the values behind that again.
#include <algorithm>
#include <map>

#include "support/bits.h"
#include "virtual_gpu/jit/graph/identities.h"
#include "virtual_gpu/jit/graph/mask_algebra.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

constexpr unsigned kMaxPasses = 5;
constexpr unsigned kMaxDepth = 64;

class IdiomRewriter : public IdentityRewriter {
 public:
  IdiomRewriter(Graph& graph, bool joinsPhis) : IdentityRewriter(graph), joinsPhis_(joinsPhis) {}

 private:
  using Halves = std::pair<NodeId, NodeId>;

  NodeId rewrite(NodeId id) override {
    if (const NodeId simpler = IdentityRewriter::rewrite(id); simpler != id) return simpler;
    const Node& node = graph_[id];
    switch (node.op) {
      case Op::And:
      case Op::Or:
      case Op::Xor:
        return graph_.byMask() && node.type == graph_.maskType() ? rewriteMask(id) : id;
      case Op::High:
        return rewriteHigh(id);
      case Op::Join:
        return rewriteJoin(id);
      case Op::Store:
        if (joinsPhis_) joinStoredDoubles(graph_[id].operands);
        return id;
      default:
        return id;
    }
  }

  NodeId rewriteMask(NodeId id) {
    graph_[id].sequence = 0;
    const NodeId everyLane = constant(graph_.maskType(), ~uint64_t{0});
    if (areDisjoint(graph_, id, everyLane)) return constant(graph_.maskType(), 0);
    if (isSubset(graph_, everyLane, id)) return everyLane;
    const NodeId part = findEqualPart(graph_, id);
    return part == kNone ? id : part;
  }

  /// Else a loop would carry a double both whole and in halves.
  void joinStoredDoubles(std::vector<NodeId>& operands) {
    for (size_t at = 1; at + 2 < operands.size(); at += 2) {
      if (!arePhis(operands[at], operands[at + 1]) || !holdsHalfOfDouble(operands[at], 4)) continue;
      const NodeId whole = make(Op::Join, operands[at], operands[at + 1]);
      operands[at] = make(Op::Truncate, whole);
      operands[at + 1] = make(Op::High, whole);
    }
  }

  bool holdsHalfOfDouble(NodeId id, unsigned depth) const {
    if (is(id, Op::Truncate))
      return graph_[operandOf(id, 0)].op >= Op::FAdd && graph_[operandOf(id, 0)].op <= Op::FAbs;
    return is(id, Op::Phi) && depth != 0 &&
           std::ranges::any_of(graph_[id].operands,
                               [&](NodeId input) { return holdsHalfOfDouble(input, depth - 1); });
  }

  NodeId rewriteHigh(NodeId id) {
    const NodeId whole = operandOf(id, 0);
    if (is(whole, Op::ZeroExtend)) return constant(Type::B32, 0);
    if (is(whole, Op::SignExtend)) {
      return make(Op::ShrS, operandOf(whole, 0), constant(Type::B32, 31));
    }
    return is(whole, Op::Join) ? operandOf(whole, 1) : id;
  }

  NodeId rewriteJoin(NodeId id) {
    const Halves halves{operandOf(id, 0), operandOf(id, 1)};
    const auto known = joined_.find(halves);
    if (known != joined_.end() && isAvailable(known->second)) return known->second;
    if (depth_ == kMaxDepth) return id;
    ++depth_;
    const NodeId whole = findWhole(halves.first, halves.second);
    --depth_;
    if (whole == kNone) return id;
    joined_[halves] = whole;
    return whole;
  }

  NodeId findWhole(NodeId low, NodeId high) {
    if (is(low, Op::Undefined) && is(high, Op::Undefined))
      return insert({Op::Undefined, Type::B64});
    if (areHalves(low, high)) return operandOf(high, 0);
    if (areArguments(low, high)) {
      return insert({Op::Argument, Type::B64, {}, graph_[low].immediate});
    }
    if (graph_.isConstant(high, 0)) return make(Op::ZeroExtend, low);
    if (isSignOf(low, high)) return make(Op::SignExtend, low);
    if (arePhis(low, high) && (joinsPhis_ || mayBeMask(low, high))) {
      const NodeId phi = addPhi(graph_[low].block, Type::B64);
      phiHalves_[phi] = {low, high};
      return phi;
    }
    if (is(low, Op::Select) && is(high, Op::Select) && operandOf(low, 0) == operandOf(high, 0)) {
      const NodeId ifTrue = make(Op::Join, operandOf(low, 1), operandOf(high, 1));
      return select(operandOf(low, 0), ifTrue,
                    make(Op::Join, operandOf(low, 2), operandOf(high, 2)));
    }
    return is(low, Op::Add) ? findSum(low, high) : kNone;
  }

  bool areHalves(NodeId low, NodeId high) const {
    return is(low, Op::Truncate) && is(high, Op::High) && operandOf(low, 0) == operandOf(high, 0);
  }

  bool areArguments(NodeId low, NodeId high) const {
    return is(low, Op::Argument) && is(high, Op::Argument) &&
           graph_[low].immediate + 4 == graph_[high].immediate;
  }

  bool isSignOf(NodeId low, NodeId high) const {
    return is(high, Op::ShrS) && operandOf(high, 0) == low &&
           graph_.isConstant(operandOf(high, 1), 31);
  }

  bool arePhis(NodeId low, NodeId high) const {
    return is(low, Op::Phi) && is(high, Op::Phi) && graph_[low].block == graph_[high].block;
  }

  /// A mask of 64 lanes lies in two scalar registers, which have no merges to hide.
  bool mayBeMask(NodeId low, NodeId high) const {
    return graph_.lanes() == 64 && !holdsMerge(low, 3) && !holdsMerge(high, 3);
  }

  bool holdsMerge(NodeId id, unsigned depth) const {
    if (!is(id, Op::Phi) || depth == 0) return is(id, Op::Merge);
    return std::ranges::any_of(graph_[id].operands, [&](NodeId input) {
      return input != kNone && holdsMerge(input, depth - 1);
    });
  }

  bool isCarryOf(NodeId sum, NodeId id) const {
    if (!is(id, Op::Select) || !graph_.isConstant(operandOf(id, 1), 1) ||
        !graph_.isConstant(operandOf(id, 2), 0)) {
      return false;
    }
    const Node& test = graph_[operandOf(id, 0)];
    return test.op == Op::LtU && test.operands[0] == sum &&
           (test.operands[1] == operandOf(sum, 0) || test.operands[1] == operandOf(sum, 1));
  }

  /// How likely two nodes are the halves of one value.
  int kinship(NodeId low, NodeId high) const {
    if (areHalves(low, high) || areArguments(low, high) || isSignOf(low, high)) return 3;
    if (graph_[low].op == graph_[high].op) return 2;
    return graph_.isConstant(high, 0) ? 1 : 0;
  }

  NodeId findSum(NodeId low, NodeId high) {
    NodeId rest = kNone;
    if (isCarryOf(low, high)) {
      rest = constant(Type::B32, 0);
    } else if (is(high, Op::Add)) {
      if (isCarryOf(low, operandOf(high, 0))) rest = operandOf(high, 1);
      if (isCarryOf(low, operandOf(high, 1))) rest = operandOf(high, 0);
    }
    if (rest == kNone) return kNone;

    // Every way of sharing the rest between the two addends gives the same sum.
    const NodeId zero = constant(Type::B32, 0);
    std::vector<Halves> choices{{rest, zero}, {zero, rest}};
    if (is(rest, Op::Add)) {
      choices.emplace_back(operandOf(rest, 0), operandOf(rest, 1));
      choices.emplace_back(operandOf(rest, 1), operandOf(rest, 0));
    }
    const NodeId a = operandOf(low, 0);
    const NodeId b = operandOf(low, 1);
    const auto [highA, highB] = *std::ranges::max_element(choices, {}, [&](const Halves& choice) {
      return kinship(a, choice.first) + kinship(b, choice.second);
    });
    const NodeId first = make(Op::Join, a, highA);
    return make(Op::Add, first, make(Op::Join, b, highB));
  }

  NodeId phiInput(NodeId phi, size_t edge) override {
    const auto [low, high] = phiHalves_.at(phi);
    return make(Op::Join, latest(operandOf(low, edge)), latest(operandOf(high, edge)));
  }

  bool joinsPhis_;
  std::map<Halves, NodeId> joined_;
  std::map<NodeId, Halves> phiHalves_;
  unsigned depth_ = 0;
};

}  // namespace

void recoverIdioms(Graph& graph) {
  // A joined phi would hide the merges in its halves.
  const bool joinsPhis = graph.blocks[0].entryMask == kNone;
  for (unsigned pass = 0; pass < kMaxPasses && IdiomRewriter(graph, joinsPhis).run();) ++pass;
}

}  // namespace lockstep::jit
