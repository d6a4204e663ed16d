#include "virtual_gpu/jit/graph/mask_algebra.h"

#include <algorithm>
#include <array>

namespace lockstep::jit {
namespace {

bool isLogic(Op op) { return op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not; }

/// Truth tables over at most six unknowns, which fit a word. The roots start as the unknowns, and
/// each step opens the latest unknown into its operands.
class TruthTables {
 public:
  TruthTables(const Graph& graph, std::initializer_list<NodeId> roots) : graph_(graph) {
    for (const NodeId root : roots) addUnknown(root);
  }

  bool openOne() {
    NodeId chosen = kNone;
    for (const NodeId id : unknowns_) {
      if (!isLogic(graph_[id].op)) continue;
      // A node that the pass has not placed yet is the latest of all.
      if (chosen == kNone || graph_[id].sequence - 1 > graph_[chosen].sequence - 1) chosen = id;
    }
    if (chosen == kNone || opened_.size() == kMaxOpened) return false;
    std::erase(unknowns_, chosen);
    opened_.push_back(chosen);
    for (const NodeId operand : graph_[chosen].operands) addUnknown(operand);
    return unknowns_.size() <= kColumns.size();
  }

  uint64_t of(NodeId id) const {
    if (graph_.isConstant(id, 0)) return 0;
    if (graph_.isAllOnes(id)) return ~uint64_t{0};
    const auto unknown = std::ranges::find(unknowns_, id);
    if (unknown != unknowns_.end()) return kColumns[unknown - unknowns_.begin()];
    const Node& node = graph_[id];
    const uint64_t a = of(node.operands[0]);
    if (node.op == Op::Not) return ~a;
    const uint64_t b = of(node.operands[1]);
    return node.op == Op::And ? a & b : node.op == Op::Or ? a | b : a ^ b;
  }

  const std::vector<NodeId>& unknowns() const { return unknowns_; }

 private:
  static constexpr size_t kMaxOpened = 10;
  static constexpr std::array<uint64_t, 6> kColumns{0xaaaaaaaaaaaaaaaa, 0xcccccccccccccccc,
                                                    0xf0f0f0f0f0f0f0f0, 0xff00ff00ff00ff00,
                                                    0xffff0000ffff0000, 0xffffffff00000000};

  void addUnknown(NodeId id) {
    if (graph_.isConstant(id, 0) || graph_.isAllOnes(id)) return;
    if (std::ranges::count(unknowns_, id) + std::ranges::count(opened_, id) != 0) return;
    unknowns_.push_back(id);
  }

  const Graph& graph_;
  std::vector<NodeId> unknowns_;
  std::vector<NodeId> opened_;
};

/// Whether no lane is in `a` and also in `b`, or with `flip` all ones, in `a` but not in `b`.
bool neverBoth(const Graph& graph, NodeId a, NodeId b, uint64_t flip) {
  TruthTables tables(graph, {a, b});
  do {
    if ((tables.of(a) & (tables.of(b) ^ flip)) == 0) return true;
  } while (tables.openOne());
  return false;
}

/// Follows how `part` was built, through phis by induction.
class SubsetProver {
 public:
  SubsetProver(const Graph& graph, NodeId whole) : graph_(graph), whole_(whole) {}

  bool proves(NodeId part) {
    if (part == whole_ || graph_.isConstant(part, 0)) return true;
    if (steps_++ > kMaxSteps) return false;
    const Node& node = graph_[part];
    const auto holds = [&](NodeId operand) { return proves(operand); };
    switch (node.op) {
      case Op::And:
        return std::ranges::any_of(node.operands, holds);
      case Op::Or:
      case Op::Xor:
        return std::ranges::all_of(node.operands, holds);
      case Op::Select:
        return proves(node.operands[1]) && proves(node.operands[2]);
      case Op::Phi:
        return provesPhi(part);
      default:
        return false;
    }
  }

 private:
  static constexpr unsigned kMaxSteps = 200;

  bool provesPhi(NodeId phi) {
    const Node& node = graph_[phi];
    // The whole must be the same value on every edge.
    const BlockId home = graph_[whole_].block;
    if (node.operands.empty() || home == node.block || !graph_.dominates(home, node.block)) {
      return false;
    }
    if (std::ranges::count(assumed_, phi) != 0) return true;
    assumed_.push_back(phi);
    const bool holds =
        std::ranges::all_of(node.operands, [&](NodeId input) { return proves(input); });
    assumed_.pop_back();
    return holds;
  }

  const Graph& graph_;
  NodeId whole_;
  unsigned steps_ = 0;
  std::vector<NodeId> assumed_;
};

}  // namespace

bool isSubset(const Graph& graph, NodeId part, NodeId whole) {
  return graph.isAllOnes(whole) || SubsetProver(graph, whole).proves(part) ||
         neverBoth(graph, part, whole, ~uint64_t{0});
}

bool areDisjoint(const Graph& graph, NodeId a, NodeId b) { return neverBoth(graph, a, b, 0); }

NodeId findEqualPart(const Graph& graph, NodeId id) {
  const Node& node = graph[id];
  TruthTables tables(graph, {id});
  while (tables.openOne()) {
    for (const NodeId part : tables.unknowns()) {
      if (tables.of(part) == tables.of(id)) return part;
    }
  }
  if (node.op != Op::And && node.op != Op::Or) return kNone;
  for (const size_t first : {0, 1}) {
    const NodeId part = node.operands[first];
    const NodeId whole = node.operands[1 - first];
    if (SubsetProver(graph, whole).proves(part)) return node.op == Op::And ? part : whole;
  }
  return kNone;
}

}  // namespace lockstep::jit
