// Turns variables into single assignments. Blocks come in topological order but for back edges, so
// one forward pass suffices: each variable that is live into a block takes its value from the
// predecessors, through a phi where they differ or a loop may change it.
#include <algorithm>

#include "ir/failures.h"
#include "support/bits.h"
#include "virtual_gpu/jit/graph/liveness.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;

class GraphBuilder {
 public:
  GraphBuilder(const ir::Program& program, const ir::Function& flat,
               const Specialisation& specialisation)
      : flat_(flat),
        graph_{.program = &program, .specialisation = specialisation},
        maskVariable_(flat.variables.size()),
        current_(maskVariable_ + 1, kNone),
        liveness_(findLiveVariables(flat, program.divergence)),
        outgoing_(flat.blocks.size()),
        phiVariables_(flat.blocks.size()),
        values_(flat.valueCount) {}

  Graph run() {
    describeControlFlow();
    for (block_ = 0; block_ < flat_.blocks.size(); ++block_) {
      enterBlock();
      for (const ir::Operation& operation : flat_.blocks[block_].operations) translate(operation);
      leaveBlock();
    }
    return std::move(graph_);
  }

 private:
  void describeControlFlow() {
    auto& blocks = graph_.blocks;
    blocks.resize(flat_.blocks.size());
    const std::vector<bool> doomed = ir::findDoomedBlocks(flat_);
    for (BlockId block = 0; block < blocks.size(); ++block) {
      blocks[block].successors = flat_.blocks[block].successors;
      blocks[block].isDoomed = doomed[block];
      for (const BlockId next : blocks[block].successors) {
        blocks[next].predecessors.push_back(block);
        if (next <= block) continue;
        BlockId above = blocks[next].predecessors.size() == 1 ? block : blocks[next].dominator;
        for (BlockId other = block; above != other;) {
          BlockId& later = above > other ? above : other;
          later = blocks[later].dominator;
        }
        blocks[next].dominator = above;
      }
    }
    for (const ir::Loop& loop : ir::findLoops(*graph_.program, flat_)) {
      blocks[loop.header].latch = loop.latch;
      blocks[loop.latch].closes = loop;
      for (BlockId block = loop.header; block <= loop.latch; ++block) {
        if (blocks[block].loop == kNone) blocks[block].loop = loop.header;
      }
    }
  }

  Type typeOf(uint32_t variable) const {
    return variable == maskVariable_ ? graph_.maskType() : flat_.variables[variable].type;
  }

  NodeId append(Node node) {
    if (isLeaf(node.op)) return graph_.add(std::move(node));
    node.block = block_;
    const NodeId id = graph_.add(std::move(node));
    graph_.blocks[block_].body.push_back(id);
    return id;
  }

  NodeId constant(Type type, uint64_t bits) { return append({Op::Constant, type, {}, bits}); }

  NodeId firstValue(uint32_t variable) {
    const auto parameter = std::ranges::find(flat_.parameters, variable, &ir::Variable::id);
    if (parameter != flat_.parameters.end()) {
      const uint64_t index = parameter - flat_.parameters.begin();
      return append({Op::Incoming, parameter->type, {}, index});
    }
    if (variable != maskVariable_) return append({Op::Undefined, typeOf(variable)});
    return graph_.specialisation.block.volume() % graph_.lanes() == 0
               ? constant(graph_.maskType(), lowBits(graph_.lanes()))
               : append({Op::StartLanes, graph_.maskType()});
  }

  void enterBlock() {
    Block& block = graph_.blocks[block_];
    for (size_t at = 0; at < liveness_.liveIn[block_].size(); ++at) {
      const uint32_t variable = liveness_.liveIn[block_][at];
      std::vector<NodeId> inputs;
      for (const std::vector<NodeId>& edge : outgoing_[block_]) inputs.push_back(edge[at]);
      if (inputs.empty()) {
        current_[variable] = firstValue(variable);
      } else if (needsPhi(variable, inputs)) {
        current_[variable] = graph_.add(
            {.op = Op::Phi, .type = typeOf(variable), .operands = inputs, .block = block_});
        block.phis.push_back(current_[variable]);
        phiVariables_[block_].push_back(variable);
      } else {
        current_[variable] = inputs[0];
      }
    }
    outgoing_[block_] = {};
    if (graph_.byMask()) block.entryMask = current_[maskVariable_];
  }

  bool needsPhi(uint32_t variable, const std::vector<NodeId>& inputs) const {
    if (const BlockId latch = graph_.blocks[block_].latch; latch != kNone) {
      const auto writer = std::ranges::lower_bound(liveness_.writers[variable], block_);
      return writer != liveness_.writers[variable].end() && *writer <= latch;
    }
    return !graph_.staysInLoop(inputs[0], block_) ||
           std::ranges::any_of(inputs, [&](NodeId input) { return input != inputs[0]; });
  }

  void leaveBlock() {
    for (const BlockId next : graph_.blocks[block_].successors) {
      if (next > block_) {
        std::vector<NodeId>& edge = outgoing_[next].emplace_back();
        for (const uint32_t variable : liveness_.liveIn[next]) edge.push_back(current_[variable]);
        continue;
      }
      const std::vector<NodeId>& phis = graph_.blocks[next].phis;
      for (size_t at = 0; at < phis.size(); ++at) {
        graph_[phis[at]].operands.push_back(current_[phiVariables_[next][at]]);
      }
    }
  }

  NodeId activeMask() {
    return graph_.byMask() ? current_[maskVariable_] : append({Op::BranchLanes, graph_.maskType()});
  }

  void translate(const ir::Operation& operation) {
    const auto operand = [&] { return values_[operation.operands[0].id]; };
    const auto define = [&](NodeId id) { values_[operation.results[0].id] = id; };
    switch (operation.opcode) {
      case Opcode::Get:
        define(current_[operation.immediate]);
        return;
      case Opcode::Set:
      case Opcode::SetAllLanes: {
        NodeId& variable = current_[operation.immediate];
        variable =
            merges(flat_, graph_.program->divergence, operation)
                ? append(
                      {Op::Merge, typeOf(operation.immediate), {activeMask(), operand(), variable}})
                : operand();
        return;
      }
      case Opcode::Active:
        define(append({Op::LaneBit, Type::B1, {activeMask()}}));
        return;
      case Opcode::SetActive:
        current_[maskVariable_] = append({Op::Ballot, graph_.maskType(), {operand()}});
        return;
      case Opcode::Sleep:
      case Opcode::CommitCopies:
      case Opcode::AwaitCopies:
        return;
      default:
        translateComputation(operation);
    }
  }

  void translateComputation(const ir::Operation& operation) {
    Node node{.op = opOf(operation.opcode),
              .immediate = operation.immediate,
              .rounding = operation.rounding,
              .from = operation.from,
              .to = operation.to,
              .access = operation.access,
              .origin = operation.origin};
    for (const ir::Value operand : operation.operands) node.operands.push_back(values_[operand.id]);
    if (operation.access.perWave) {
      node.operands.push_back(constant(graph_.maskType(), 1));
    } else if (takesMask(node)) {
      node.operands.push_back(activeMask());
    }

    if (isPure(node.op) || node.op == Op::Clock) {
      node.type = operation.results[0].type;
      values_[operation.results[0].id] = append(std::move(node));
      return;
    }
    const NodeId id = append(std::move(node));
    for (const ir::Value result : operation.results) {
      values_[result.id] = append({Op::Result, result.type, {id}, graph_[id].results.size()});
      graph_[id].results.push_back(values_[result.id]);
    }
  }

  static bool takesMask(const Node& node) {
    const Op op = node.op;
    if (op == Op::Load) return node.operands.size() == 1;
    if (op == Op::Store) return node.operands.size() == 1U + node.access.count;
    return op == Op::Atomic || op == Op::PermuteTo || op == Op::Service || op == Op::Unit ||
           op == Op::Meet || op == Op::Barrier || op == Op::BarrierArrive || op == Op::Trap;
  }

  const ir::Function& flat_;
  Graph graph_;
  uint32_t maskVariable_;  ///< One more variable, for the active lanes under Divergence::ByMask.
  BlockId block_ = 0;
  std::vector<NodeId> current_;
  Liveness liveness_;
  /// For each block and each forward edge into it, the values of its live variables.
  std::vector<std::vector<std::vector<NodeId>>> outgoing_;
  std::vector<std::vector<uint32_t>> phiVariables_;
  std::vector<NodeId> values_;
};

}  // namespace

Graph buildGraph(const ir::Program& program, const ir::Function& flat,
                 const Specialisation& specialisation) {
  Graph graph = GraphBuilder(program, flat, specialisation).run();
  graph.removeDeadNodes();
  return graph;
}

}  // namespace lockstep::jit
