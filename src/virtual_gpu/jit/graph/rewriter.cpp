#include "virtual_gpu/jit/graph/rewriter.h"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "ir/builder.h"
#include "support/bits.h"

namespace lockstep::jit {
namespace {

// Bounds the search among equal nodes that lie in unrelated branches.
constexpr unsigned kMaxCandidates = 8;

uint64_t hashOf(const Node& node) {
  uint64_t hash = static_cast<uint64_t>(node.op) << 8 | static_cast<uint64_t>(node.type);
  const auto mix = [&](uint64_t word) { hash = std::rotl((hash ^ word) * 0x9e3779b97f4a7c15, 29); };
  mix(node.immediate);
  for (const NodeId operand : node.operands) mix(operand);
  return hash;
}

bool computeTheSame(const Node& a, const Node& b) {
  return a.op == b.op && a.type == b.type && a.operands == b.operands &&
         a.immediate == b.immediate && a.rounding == b.rounding && a.from == b.from && a.to == b.to;
}

}  // namespace

bool Rewriter::run() {
  for (block_ = 0; block_ < graph_.blocks.size(); ++block_) {
    Block& block = graph_.blocks[block_];
    prunePhis(block_);
    for (const NodeId phi : block.phis) graph_[phi].sequence = ++sequence_;
    if (block.entryMask != kNone) block.entryMask = latest(block.entryMask);
    for (const NodeId id : std::exchange(block.body, {})) {
      updateOperands(id);
      replace(id, visit(id));
    }
    terminators_.push_back(block.body.back());
    block.body.pop_back();
  }
  completeAddedPhis();

  for (bool pruned = true; pruned;) {
    pruned = false;
    for (BlockId block = 0; block < graph_.blocks.size(); ++block) pruned |= prunePhis(block);
  }
  for (BlockId at = 0; at < graph_.blocks.size(); ++at) {
    Block& block = graph_.blocks[at];
    block.body.push_back(terminators_[at]);
    for (const NodeId id : block.body) updateOperands(id);
    if (block.entryMask != kNone) block.entryMask = latest(block.entryMask);
  }
  graph_.removeDeadNodes();
  return changed_;
}

NodeId Rewriter::visit(NodeId id) {
  NodeId replacement = foldConstants(graph_[id]);
  if (replacement == kNone) replacement = rewrite(id);
  return replacement == id ? place(id) : replacement;
}

NodeId Rewriter::foldConstants(const Node& node) {
  if (!isLaneWise(node.op)) return kNone;
  std::array<uint64_t, 3> inputs{};
  for (size_t at = 0; at < node.operands.size(); ++at) {
    if (!is(node.operands[at], Op::Constant)) return kNone;
    inputs[at] = graph_[node.operands[at]].immediate;
  }
  return constant(node.type, ir::evaluate(graph_.pureOperation(node), graph_.program->nans,
                                          inputs[0], inputs[1], inputs[2]));
}

bool Rewriter::isAvailable(NodeId id) const {
  return graph_.dominates(graph_[id].block, block_) && graph_.staysInLoop(id, block_);
}

NodeId Rewriter::place(NodeId id) {
  Node& node = graph_[id];
  if (isPure(node.op)) {
    const uint64_t hash = hashOf(node);
    auto [candidate, end] = placed_.equal_range(hash);
    for (unsigned tries = 0; candidate != end && tries < kMaxCandidates; ++candidate, ++tries) {
      const NodeId other = candidate->second;
      if (computeTheSame(graph_[other], node) && isAvailable(other)) return other;
    }
    placed_.emplace(hash, id);
  }
  if (isLeaf(node.op)) return id;
  node.block = block_;
  node.sequence = ++sequence_;
  graph_.blocks[block_].body.push_back(id);
  return id;
}

void Rewriter::replace(NodeId id, NodeId replacement) {
  if (replacement == id) return;
  if (replacements_.size() <= id) replacements_.resize(graph_.nodes.size(), kNone);
  replacements_[id] = replacement;
  changed_ = true;
}

NodeId Rewriter::latest(NodeId id) const {
  while (id < replacements_.size() && replacements_[id] != kNone) id = replacements_[id];
  return id;
}

void Rewriter::updateOperands(NodeId id) {
  for (NodeId& operand : graph_[id].operands) {
    operand = latest(operand);
    // Leaves are in no block, so this is where the pass meets them.
    if (isLeaf(graph_[operand].op)) operand = visit(operand);
  }
}

bool Rewriter::prunePhis(BlockId block) {
  std::map<std::vector<NodeId>, NodeId> byInputs;
  return std::erase_if(graph_.blocks[block].phis, [&](NodeId phi) {
           if (graph_[phi].operands.empty()) return false;
           updateOperands(phi);
           const std::vector<NodeId>& inputs = graph_[phi].operands;
           const bool choosesNothing = std::ranges::all_of(
               inputs, [&](NodeId input) { return input == inputs[0] || input == phi; });
           const NodeId same = choosesNothing && graph_.staysInLoop(inputs[0], block)
                                   ? inputs[0]
                                   : byInputs.emplace(inputs, phi).first->second;
           replace(phi, same);
           return same != phi;
         }) != 0;
}

NodeId Rewriter::addPhi(BlockId block, Type type) {
  std::vector<NodeId>& phis = graph_.blocks[block].phis;
  const uint32_t sequence = phis.empty() ? 0 : graph_[phis.back()].sequence;
  phis.push_back(graph_.add({.op = Op::Phi, .type = type, .block = block, .sequence = sequence}));
  addedPhis_.push_back(phis.back());
  return phis.back();
}

void Rewriter::completeAddedPhis() {
  while (!addedPhis_.empty()) {
    const NodeId phi = addedPhis_.back();
    addedPhis_.pop_back();
    std::vector<NodeId> inputs;
    for (const BlockId before : graph_.blocks[graph_[phi].block].predecessors) {
      block_ = before;
      inputs.push_back(phiInput(phi, inputs.size()));
    }
    graph_[phi].operands = std::move(inputs);
  }
}

NodeId Rewriter::make(Node node) { return visit(graph_.add(std::move(node))); }

NodeId Rewriter::make(Op op, NodeId a) {
  const Type type = ir::pureResultType(static_cast<ir::Opcode>(op), graph_[a].type);
  return make({op, type, {a}});
}

NodeId Rewriter::make(Op op, NodeId a, NodeId b) {
  const Type type = ir::pureResultType(static_cast<ir::Opcode>(op), graph_[a].type);
  return make({op, type, {a, b}});
}

NodeId Rewriter::select(NodeId condition, NodeId ifTrue, NodeId ifFalse) {
  return make({Op::Select, graph_[ifTrue].type, {condition, ifTrue, ifFalse}});
}

NodeId Rewriter::constant(Type type, uint64_t bits) {
  return insert({Op::Constant, type, {}, bits & lowBits(ir::bitWidth(type))});
}

}  // namespace lockstep::jit
