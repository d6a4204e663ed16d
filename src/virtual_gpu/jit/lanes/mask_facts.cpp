#include "virtual_gpu/jit/lanes/mask_facts.h"

#include <algorithm>
#include <span>

namespace lockstep::jit {
namespace {

constexpr unsigned kMaxDepth = 6;

}  // namespace

bool isBitwise(Op op) {
  return op == Op::And || op == Op::Or || op == Op::Xor || op == Op::Not || op == Op::Select ||
         op == Op::Phi;
}

/// A loop starts from the hope that what holds on entry goes on holding.
MaskFacts::MaskFacts(const Graph& graph)
    : graph_(graph), isFromLanes_(graph.nodes.size()), known_(graph.blocks.size()) {
  findMasksFromLanes();
  BlockId reached = 0;
  for (bool changed = true; changed;) {
    changed = false;
    for (BlockId at = 1; at < known_.size(); ++at) {
      const std::vector<BlockId>& edges = graph.blocks[at].predecessors;
      Bits common = edges.empty() ? Bits() : comingFrom(at, 0);
      for (size_t edge = 1; edge < edges.size() && edges[edge] <= reached; ++edge) {
        const Bits other = comingFrom(at, edge);
        std::erase_if(common,
                      [&](const auto& fact) { return bitOf(fact.first, other) != fact.second; });
      }
      if (at <= reached) {
        std::erase_if(
            common, [&](const auto& fact) { return bitOf(fact.first, known_[at]) != fact.second; });
      }
      changed |= common != known_[at];
      known_[at] = std::move(common);
      reached = std::max(reached, at);
    }
  }
}

void MaskFacts::findMasksFromLanes() {
  for (NodeId id = 0; id < graph_.nodes.size(); ++id)
    isFromLanes_[id] = graph_[id].op == Op::Ballot || graph_[id].op == Op::StartLanes;
  for (bool changed = true; changed;) {
    changed = false;
    const auto visit = [&](NodeId id) {
      const Node& node = graph_[id];
      if (isFromLanes_[id] || !isBitwise(node.op) ||
          std::ranges::none_of(node.operands, [&](NodeId operand) { return isFromLanes(operand); }))
        return;
      isFromLanes_[id] = changed = true;
    };
    for (const Block& block : graph_.blocks) {
      std::ranges::for_each(block.phis, visit);
      std::ranges::for_each(block.body, visit);
    }
  }
}

std::optional<MaskTest> MaskFacts::testOf(NodeId condition) const {
  bool isNegated = false;
  for (; graph_[condition].op == Op::Not; isNegated = !isNegated)
    condition = graph_[condition].operands[0];
  const Node& node = graph_[condition];
  if ((node.op != Op::Eq && node.op != Op::Ne) || !isFromLanes(node.operands[0]) ||
      !graph_.isConstant(node.operands[1], 0))
    return std::nullopt;
  return MaskTest{node.operands[0], (node.op == Op::Ne) != isNegated};
}

std::optional<MaskTest> MaskFacts::testEnding(BlockId block) const {
  const Node& last = graph_[graph_.blocks[block].body.back()];
  return last.op == Op::Branch ? testOf(last.operands[0]) : std::nullopt;
}

BlockId MaskFacts::successorFor(BlockId block, bool bit) const {
  return graph_.blocks[block].successors[testEnding(block).value().isTrueIfAny == bit ? 0 : 1];
}

std::optional<bool> MaskFacts::bitOf(NodeId mask, const Bits& bits, unsigned depth) const {
  const Node& node = graph_[mask];
  if (const auto known = bits.find(mask); known != bits.end()) return known->second;
  if (graph_.isConstant(mask, 0)) return false;
  if (graph_.isAllOnes(mask) || node.op == Op::StartLanes) return true;
  if (depth == kMaxDepth || node.op < Op::And || node.op > Op::Not) return std::nullopt;
  const std::optional<bool> a = bitOf(node.operands[0], bits, depth + 1);
  if (node.op == Op::Not) return a ? std::optional(!*a) : std::nullopt;
  const std::optional<bool> b = bitOf(node.operands[1], bits, depth + 1);
  if (node.op == Op::Xor) return a && b ? std::optional(*a != *b) : std::nullopt;
  const bool decisive = node.op == Op::Or;
  if (a == decisive || b == decisive) return decisive;
  return a && b ? std::optional(!decisive) : std::nullopt;
}

void MaskFacts::assume(NodeId mask, bool bit, Bits& bits, unsigned depth) const {
  const Node& node = graph_[mask];
  if (isLeaf(node.op)) return;
  bits[mask] = bit;
  if (depth == kMaxDepth || node.op < Op::And || node.op > Op::Not) return;
  if (node.op == Op::Not) return assume(node.operands[0], !bit, bits, depth + 1);
  for (const size_t side : {0, 1}) {
    const std::optional<bool> other = bitOf(node.operands[1 - side], bits);
    const bool decisive = node.op == Op::Or;
    if (node.op == Op::Xor ? other.has_value() : bit != decisive || other == !decisive)
      assume(node.operands[side], node.op == Op::Xor ? other != bit : bit, bits, depth + 1);
  }
}

MaskFacts::Bits MaskFacts::onEdge(BlockId from, BlockId to) const {
  Bits bits = known_[from];
  if (const std::optional<MaskTest> test = testEnding(from))
    assume(test->mask, to == successorFor(from, true), bits);
  return bits;
}

/// With the block's own masks, since one may be set on each edge for another reason.
MaskFacts::Bits MaskFacts::comingFrom(BlockId at, size_t edge) const {
  const Block& block = graph_.blocks[at];
  const Bits before = onEdge(block.predecessors[edge], at);
  Bits bits = before;
  std::erase_if(bits, [&](const auto& fact) { return graph_[fact.first].block >= at; });
  for (const NodeId phi : block.phis) {
    if (graph_[phi].type != graph_.maskType()) continue;
    if (const std::optional<bool> bit = bitOf(graph_[phi].operands[edge], before)) bits[phi] = *bit;
  }
  for (const NodeId id : block.body) {
    if (!isFromLanes(id)) continue;
    if (const std::optional<bool> bit = bitOf(id, bits)) bits[id] = *bit;
  }
  return bits;
}

}  // namespace lockstep::jit
