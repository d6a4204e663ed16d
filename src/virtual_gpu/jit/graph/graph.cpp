#include "virtual_gpu/jit/graph/graph.h"

#include <algorithm>

#include "support/bits.h"
#include "virtual_gpu/engine/barriers.h"

namespace lockstep::jit {
namespace {

bool hasClass(Op op, ir::OpcodeClass category) {
  return op < Op::Phi && ir::infoOf(static_cast<ir::Opcode>(op)).category == category;
}

bool hasEffect(Op op) { return op < Op::Phi && !isPure(op); }

}  // namespace

bool isLeaf(Op op) {
  return hasClass(op, ir::OpcodeClass::Source) || op == Op::Undefined || op == Op::Argument ||
         op == Op::StartLanes;
}

bool isLaneWise(Op op) { return hasClass(op, ir::OpcodeClass::Pure); }

bool isPure(Op op) {
  return isLeaf(op) || isLaneWise(op) || op == Op::Merge ||
         hasClass(op, ir::OpcodeClass::CrossLane);
}

NodeId Graph::add(Node node) {
  nodes.push_back(std::move(node));
  return nodes.size() - 1;
}

unsigned Graph::waveCount() const {
  return divideRoundingUp(specialisation.block.volume(), lanes());
}

std::optional<uint64_t> Graph::constant(NodeId id) const {
  return nodes[id].op == Op::Constant ? std::optional(nodes[id].immediate) : std::nullopt;
}

bool Graph::isConstant(NodeId id, uint64_t bits) const { return constant(id) == bits; }

bool Graph::isAllOnes(NodeId id) const {
  return isConstant(id, lowBits(ir::bitWidth(nodes[id].type)));
}

bool Graph::isPlainBarrier(const Node& node) const {
  constexpr uint64_t kCount = engine::Barriers::kCount;
  return node.op == Op::Barrier && constant(node.operands[0]).value_or(kCount) < kCount &&
         isConstant(node.operands[1], 0) && std::ranges::count(node.results, kNone) == 2;
}

ir::PureOperation Graph::pureOperation(const Node& node) const {
  const Type type = node.op == Op::Select ? node.type : nodes[node.operands[0]].type;
  return {static_cast<ir::Opcode>(node.op), type, node.rounding, node.from, node.to};
}

bool Graph::dominates(BlockId above, BlockId below) const {
  if (above == 0) return true;
  while (below > above) below = blocks[below].dominator;
  return below == above;
}

bool Graph::staysInLoop(NodeId id, BlockId user) const {
  const BlockId header = blocks[nodes[id].block].loop;
  return byMask() || header == kNone || (header <= user && user <= blocks[header].latch);
}

void Graph::removeDeadNodes() {
  std::vector<bool> live(nodes.size());
  std::vector<NodeId> pending;
  const auto keep = [&](NodeId id) {
    if (!live[id]) pending.push_back(id);
    live[id] = true;
  };
  for (const Block& block : blocks) {
    if (block.entryMask != kNone) keep(block.entryMask);
    for (const NodeId id : block.body) {
      if (hasEffect(nodes[id].op)) keep(id);
    }
  }
  while (!pending.empty()) {
    const NodeId id = pending.back();
    pending.pop_back();
    for (const NodeId operand : nodes[id].operands) keep(operand);
  }

  const auto isDead = [&](NodeId id) { return !live[id]; };
  for (Block& block : blocks) {
    std::erase_if(block.phis, isDead);
    std::erase_if(block.body, isDead);
    for (const NodeId id : block.body) {
      for (NodeId& result : nodes[id].results) {
        if (result != kNone && isDead(result)) result = kNone;
      }
    }
  }
}

size_t Graph::size() const {
  size_t count = 0;
  for (const Block& block : blocks) count += block.phis.size() + block.body.size();
  return count;
}

}  // namespace lockstep::jit
