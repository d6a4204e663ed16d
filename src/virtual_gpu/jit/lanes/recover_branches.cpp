#include "virtual_gpu/jit/lanes/recover_branches.h"

#include <algorithm>
#include <unordered_map>

#include "ir/builder.h"
#include "virtual_gpu/jit/lanes/idle_lanes.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;
using ir::Value;

class LaneProgramWriter {
 public:
  LaneProgramWriter(const Graph& graph, const MaskFacts& facts, const LaneNeeds& needs)
      : graph_(graph), facts_(facts), needs_(needs), builder_(flat_, graph.lanes()) {}

  ir::Function run() {
    flat_.name = graph_.program->functions[0].name;
    std::vector<BlockId> firsts;
    std::vector<BlockId> lasts;
    for (block_ = 0; block_ < graph_.blocks.size(); ++block_) {
      if (block_ != 0) builder_.moveTo(builder_.newBlock());
      firsts.push_back(builder_.currentBlock());
      writeBlock(graph_.blocks[block_]);
      lasts.push_back(builder_.currentBlock());
    }
    for (const BlockId last : lasts) {
      for (BlockId& next : flat_.blocks[last].successors) next = firsts[next];
    }
    return std::move(flat_);
  }

 private:
  bool needsGuard(const Node& node) const {
    return actsOnLanes(node) && node.op != Op::Trap &&
           needs_.known({node.operands.back(), true}, block_) != true;
  }

  void writeBlock(const Block& block) {
    values_.clear();
    isSplit_ = std::ranges::any_of(block.body, [&](NodeId id) { return needsGuard(graph_[id]); });
    for (const auto* nodes : {&block.phis, &block.body}) {
      for (const NodeId id : *nodes) {
        const Node& node = graph_[id];
        builder_.setOrigin(node.origin);
        if (id == block.body.back()) passOnPhiInputs(block);
        if (node.op < Op::Phi && !isPure(node.op)) writeEffect(node);
        for (const Need need : {Need{id, false}, Need{id, true}}) {
          if (needs_.isNeeded(need) && (node.op != Op::Result || need.isBit))
            define(need, compute(need));
        }
      }
    }
  }

  void passOnPhiInputs(const Block& block) {
    for (const BlockId next : block.successors) {
      const std::vector<BlockId>& edges = graph_.blocks[next].predecessors;
      const size_t edge = std::ranges::find(edges, block_) - edges.begin();
      for (const NodeId phi : graph_.blocks[next].phis) {
        for (const bool isBit : {false, true}) {
          if (!needs_.isNeeded({phi, isBit})) continue;
          builder_.set(variableOf(phiInputs_, {phi, isBit}),
                       valueOf({graph_[phi].operands[edge], isBit}));
        }
      }
    }
  }

  using Variables = std::unordered_map<size_t, ir::Variable>;

  ir::Variable variableOf(Variables& variables, Need need) {
    const auto [entry, isNew] = variables.try_emplace(need.index());
    if (isNew) entry->second = builder_.newVariable(need.isBit ? Type::B1 : graph_[need.node].type);
    return entry->second;
  }

  void define(Need need, Value value) {
    values_[need.index()] = value;
    const auto isElsewhere = [&](BlockId user) { return user != block_; };
    if (isSplit_ || std::ranges::any_of(needs_.usersOf(need), isElsewhere))
      builder_.set(variableOf(variables_, need), value);
  }

  Value valueOf(Need need) {
    if (const std::optional<bool> bit = needs_.known(need, block_)) return builder_.b1(*bit);
    if (const auto found = values_.find(need.index()); found != values_.end()) return found->second;
    return isLeaf(graph_[need.node].op) ? compute(need)
                                        : builder_.get(variableOf(variables_, need));
  }

  Value compute(Need need) {
    const Node& node = graph_[need.node];
    if (node.op == Op::Phi) return builder_.get(variableOf(phiInputs_, need));
    std::vector<Value> inputs;
    for (const Need input : needs_.inputsOf(need)) inputs.push_back(valueOf(input));
    if (need.isBit && !isBitwise(node.op))
      return node.op == Op::Ballot ? inputs[0] : builder_.laneBit(inputs[0]);
    switch (node.op) {
      case Op::Undefined:
        return builder_.get(builder_.newVariable(node.type));
      case Op::Special:
        return builder_.special(static_cast<ir::Special>(node.immediate));
      case Op::Argument: {
        const auto bytes = static_cast<uint8_t>(ir::bitWidth(node.type) / 8);
        return builder_.load({.space = ir::Space::Argument, .elementBytes = bytes, .perWave = true},
                             builder_.b32(node.immediate))[0];
      }
      case Op::LaneBit:
        return inputs[0];
      case Op::Merge:
        return inputs.size() == 1 ? inputs[0] : builder_.select(inputs[0], inputs[1], inputs[2]);
      default:
        break;
    }
    const bool testsMask = (node.op == Op::Eq || node.op == Op::Ne) && inputs.size() == 1;
    if (testsMask) return node.op == Op::Ne ? inputs[0] : builder_.bitNot(inputs[0]);
    return append(node, std::move(inputs), {need.isBit ? Type::B1 : node.type})[0];
  }

  std::vector<Value> append(const Node& node, std::vector<Value> operands,
                            const std::vector<Type>& types) {
    ir::Operation operation{static_cast<Opcode>(node.op),
                            node.rounding,
                            node.from,
                            node.to,
                            node.access,
                            node.origin,
                            node.immediate,
                            std::move(operands),
                            {}};
    operation.access.perWave = false;
    for (const Type type : types)
      operation.results.push_back({flat_.valueCount++, type, ir::Shape::PerLane});
    return flat_.blocks[builder_.currentBlock()]
        .operations.emplace_back(std::move(operation))
        .results;
  }

  void writeEffect(const Node& node) {
    const std::vector<BlockId>& next = graph_.blocks[block_].successors;
    if (node.op == Op::Jump) return builder_.jump(next[0]);
    if (node.op == Op::Branch) {
      const std::optional<MaskTest> test = facts_.testOf(node.operands[0]);
      const Value condition = valueOf(test ? Need{test->mask, true} : Need{node.operands[0]});
      return builder_.branch(test && !test->isTrueIfAny ? builder_.bitNot(condition) : condition,
                             next[0], next[1]);
    }
    if (node.op == Op::Barrier) {
      builder_.barrier(builder_.b32(graph_[node.operands[0]].immediate), builder_.b32(0),
                       builder_.b1(false));
      return;
    }
    if (!needsGuard(node)) return writeAction(node);
    const BlockId guarded = builder_.newBlock();
    const BlockId after = builder_.newBlock();
    builder_.branch(valueOf({node.operands.back(), true}), guarded, after);
    builder_.moveTo(guarded);
    values_.clear();
    writeAction(node);
    builder_.jump(after);
    builder_.moveTo(after);
    values_.clear();
  }

  void writeAction(const Node& node) {
    std::vector<Value> operands;
    for (size_t at = 0; at + 1 < node.operands.size(); ++at)
      operands.push_back(valueOf({node.operands[at]}));
    const Type type = node.op == Op::Service ? Type::B64 : node.access.elementType();
    const std::vector<Value> results =
        append(node, std::move(operands), std::vector(node.results.size(), type));
    for (size_t at = 0; at < results.size(); ++at) {
      if (node.results[at] != kNone) define({node.results[at]}, results[at]);
    }
  }

  const Graph& graph_;
  const MaskFacts& facts_;
  const LaneNeeds& needs_;
  ir::Function flat_;
  ir::Builder builder_;
  BlockId block_ = 0;
  bool isSplit_ = false;                      ///< The block becomes several.
  std::unordered_map<size_t, Value> values_;  ///< These three are by Need::index().
  Variables variables_;
  Variables phiInputs_;
};

}  // namespace

std::optional<ir::Function> recoverBranches(const Graph& graph) {
  const MaskFacts facts(graph);
  const LaneNeeds needs(graph, facts);
  if (!needs.areMet() || !idleLanesCanSkip(graph, facts, needs)) return std::nullopt;
  return LaneProgramWriter(graph, facts, needs).run();
}

}  // namespace lockstep::jit
