#include "virtual_gpu/jit/lanes/lane_needs.h"

#include <algorithm>

namespace lockstep::jit {
namespace {

bool staysInLane(const Node& node) {
  return isLaneWise(node.op) || node.op == Op::Phi || node.op == Op::Merge ||
         node.op == Op::Result || node.op == Op::LaneBit ||
         (isLeaf(node.op) && node.op != Op::StartLanes);
}

}  // namespace

bool actsOnLanes(const Node& node) {
  return (node.op == Op::Load && !node.access.perWave) || node.op == Op::Store ||
         node.op == Op::Atomic || node.op == Op::Service || node.op == Op::Trap;
}

LaneNeeds::LaneNeeds(const Graph& graph, const MaskFacts& facts)
    : graph_(graph),
      facts_(facts),
      users_(2 * graph.nodes.size()),
      varies_(users_.size()),
      gathers_(graph.blocks.size()),
      losesLanes_(graph.blocks.size()) {
  for (BlockId at = 0; at < graph.blocks.size(); ++at) useEffects(at);
  for (size_t next = 0; next < needs_.size() && areMet_; ++next) {
    const Need need = needs_[next];
    const Node& node = graph[need.node];
    areMet_ = need.isBit || staysInLane(node);
    const std::vector<Need> inputs = inputsOf(need);
    for (size_t at = 0; at < inputs.size(); ++at)
      use(inputs[at], node.op == Op::Phi ? graph.blocks[node.block].predecessors[at] : node.block);
  }
  if (areMet_) findVarying();
}

void LaneNeeds::use(Need need, BlockId block) {
  if (known(need, block)) return;
  if (!isNeeded(need)) needs_.push_back(need);
  users_[need.index()].push_back(block);
}

void LaneNeeds::useEffects(BlockId at) {
  areMet_ &= !graph_.blocks[at].closes.polls;
  for (const NodeId id : graph_.blocks[at].body) {
    const Node& node = graph_[id];
    if (node.op == Op::Branch) {
      const std::optional<MaskTest> test = facts_.testOf(node.operands[0]);
      use(test ? Need{test->mask, true} : Need{node.operands[0]}, at);
    } else if (actsOnLanes(node) || node.op == Op::Load) {
      for (size_t index = 0; index + 1 < node.operands.size(); ++index)
        use({node.operands[index]}, at);
      if (actsOnLanes(node)) use({node.operands.back(), true}, at);
      areMet_ &= !handsOver(node);
    } else if (!isPure(node.op)) {
      areMet_ &= node.op == Op::Result || node.op == Op::Fence || node.op == Op::Jump ||
                 node.op == Op::Exit || graph_.isPlainBarrier(node);
    }
  }
}

std::optional<bool> LaneNeeds::known(Need need, BlockId block) const {
  return need.isBit ? facts_.bitOf(need.node, facts_.in(block)) : std::nullopt;
}

std::vector<Need> LaneNeeds::inputsOf(Need need) const {
  const Node& node = graph_[need.node];
  const std::vector<NodeId>& operands = node.operands;
  if (need.isBit && !isBitwise(node.op)) return {{node.op == Op::Ballot ? operands[0] : need.node}};
  if (node.op == Op::Result) return {};
  if (node.op == Op::LaneBit) return {{operands[0], true}};
  if (node.op == Op::Merge) {
    if (const auto bit = known({operands[0], true}, node.block)) return {{operands[*bit ? 1 : 2]}};
    return {{operands[0], true}, {operands[1]}, {operands[2]}};
  }
  if (const auto test = facts_.testOf(need.node); test && node.op != Op::Not)
    return {{test->mask, true}};
  std::vector<Need> inputs;
  inputs.reserve(operands.size());
  for (const NodeId operand : operands)
    inputs.push_back({operand, need.isBit && !(node.op == Op::Select && inputs.empty())});
  return inputs;
}

bool LaneNeeds::divides(BlockId at) const {
  const std::optional<MaskTest> test = facts_.testEnding(at);
  return test && !known({test->mask, true}, at) && varies({test->mask, true});
}

/// Up to the first block that all ways lead through.
void LaneNeeds::noteDivision(BlockId from) {
  BlockId meeting = std::ranges::max(graph_.blocks[from].successors);
  for (BlockId at = from + 1; at <= meeting; ++at) {
    const Block& block = graph_.blocks[at];
    if (block.latch == kNone) gathers_[at] = true;
    if (at == meeting) break;
    for (const BlockId next : block.successors) {
      meeting = std::max(meeting, next);
      if (next <= from) losesLanes_[next] = true;
    }
  }
}

bool LaneNeeds::startsToVary(Need need) const {
  const Node& node = graph_[need.node];
  if (need.isBit && !isBitwise(node.op) && node.op != Op::Ballot) return true;
  if (node.op == Op::Special) return node.immediate <= static_cast<uint64_t>(ir::Special::ThreadZ);
  if (isLeaf(node.op)) return false;
  for (BlockId header = graph_.blocks[node.block].loop; header != kNone;
       header = graph_.blocks[graph_.blocks[header].predecessors[0]].loop) {
    if (losesLanes_[header] && std::ranges::max(usersOf(need)) > graph_.blocks[header].latch)
      return true;
  }
  if (node.op == Op::Result) {
    const Node& source = graph_[node.operands[0]];
    const bool isCommon = source.op == Op::Load && source.access.order == ir::Order::Plain &&
                          !graph_.mayBeLocal(source.access.space);
    return !source.access.perWave && (!isCommon || varies({source.operands[0]}) ||
                                      known({source.operands[1], true}, source.block) != true);
  }
  const std::vector<Need> inputs = inputsOf(need);
  return (node.op == Op::Phi && gathers_[node.block]) ||
         std::ranges::any_of(inputs, [&](Need input) {
           return varies(input) && (node.op == Op::Phi || !known(input, node.block));
         });
}

void LaneNeeds::findVarying() {
  std::ranges::sort(needs_, {}, [&](Need need) { return graph_[need.node].sequence; });
  for (bool changed = true; changed;) {
    changed = false;
    for (const Need need : needs_) {
      if (!varies(need) && startsToVary(need)) varies_[need.index()] = changed = true;
    }
    for (BlockId at = 0; at < graph_.blocks.size(); ++at) {
      if (divides(at)) noteDivision(at);
    }
  }
  // Other than in a branch, a lane can stand for the wave only if all agree.
  for (const Need need : needs_)
    areMet_ &= need.isBit || !facts_.testOf(need.node) || !varies(need);
}

}  // namespace lockstep::jit
