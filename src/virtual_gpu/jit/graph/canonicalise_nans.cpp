// The host's NaN results depend on the order of operands, which LLVM may change. A node is "raw"
// if it may hold any NaN where the canonical one is meant. Float arithmetic and comparisons cannot
// tell the difference, so the fix-up is needed only where a raw value reaches something else.
#include <algorithm>
#include <span>

#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

bool isWideFloat(ir::Number number) {
  return number == ir::Number::F32 || number == ir::Number::F64;
}

bool isFloatArithmetic(Op op) { return op >= Op::FAdd && op <= Op::FMax; }

bool makesNans(const Node& node) {
  return isFloatArithmetic(node.op) ||
         (node.op == Op::Convert && ir::isFloat(node.from) && isWideFloat(node.to));
}

bool ignoresPayloads(const Node& node) {
  return isFloatArithmetic(node.op) || (node.op >= Op::FEq && node.op <= Op::FUnordered) ||
         (node.op == Op::Convert && isWideFloat(node.from));
}

bool chooses(const Node& node) { return node.op == Op::Phi || node.op == Op::Select; }

/// It passes a NaN on, so whether payloads matter depends on its own users.
bool passesOn(const Node& node) {
  return chooses(node) || node.op == Op::FNeg || node.op == Op::FAbs;
}

class NanCanonicaliser {
 public:
  explicit NanCanonicaliser(Graph& graph)
      : graph_(graph),
        choosers_(graph.nodes.size()),
        raw_(graph.nodes.size()),
        observed_(graph.nodes.size()) {
    for (const Block& block : graph.blocks) {
      nodes_.insert(nodes_.end(), block.phis.begin(), block.phis.end());
      nodes_.insert(nodes_.end(), block.body.begin(), block.body.end());
    }
  }

  void run() {
    findRawNodes();
    findObservedNodes();
    for (BlockId block = 0; block < graph_.blocks.size(); ++block) fixUsesIn(block);
  }

 private:
  std::span<const NodeId> choices(NodeId id) const {
    return std::span(graph_[id].operands).subspan(graph_[id].op == Op::Select ? 1 : 0);
  }

  bool isNeverNan(NodeId id) const {
    const Node& node = graph_[id];
    if (node.op == Op::Undefined || (node.op == Op::Convert && !ir::isFloat(node.from)))
      return true;
    const ir::PureOperation unordered{ir::Opcode::FUnordered, node.type};
    return node.op == Op::Constant && node.type != Type::B1 &&
           ir::evaluate(unordered, {}, node.immediate, 0) == 0;
  }

  /// Marks `seeds` and every choice that one of them reaches, unless it is `barred`.
  std::vector<bool> spread(std::vector<NodeId> seeds, const std::vector<bool>& barred) const {
    std::vector<bool> reached(graph_.nodes.size());
    while (!seeds.empty()) {
      const NodeId id = seeds.back();
      seeds.pop_back();
      if (reached[id] || barred[id]) continue;
      reached[id] = true;
      seeds.insert(seeds.end(), choosers_[id].begin(), choosers_[id].end());
    }
    return reached;
  }

  /// A choice stays raw unless it can also yield a NaN whose payload must be kept.
  void findRawNodes() {
    std::vector<NodeId> makers;
    std::vector<NodeId> keepers;
    for (const NodeId id : nodes_) {
      if (makesNans(graph_[id])) makers.push_back(id);
      if (!chooses(graph_[id])) continue;
      for (const NodeId input : choices(id)) {
        choosers_[input].push_back(id);
        const Node& source = graph_[input];
        if (!makesNans(source) && !chooses(source) && !isNeverNan(input)) keepers.push_back(id);
      }
    }
    raw_ = spread(makers, spread(keepers, std::vector<bool>(graph_.nodes.size())));
  }

  bool seesPayloads(NodeId id) const {
    const Node& node = graph_[id];
    return passesOn(node) ? observed_[id] && !raw_[id] : !ignoresPayloads(node);
  }

  void findObservedNodes() {
    std::vector<NodeId> pending = nodes_;
    while (!pending.empty()) {
      const NodeId user = pending.back();
      pending.pop_back();
      if (!seesPayloads(user)) continue;
      for (const NodeId operand : graph_[user].operands) {
        if (!observed_[operand] && passesOn(graph_[operand])) pending.push_back(operand);
        observed_[operand] = true;
      }
    }
  }

  void fixUsesIn(BlockId at) {
    Block& block = graph_.blocks[at];
    std::vector<NodeId> body;
    const auto fix = [&](NodeId user, NodeId& operand) {
      if (operand >= raw_.size() || !raw_[operand] || !seesPayloads(user)) return;
      const Type type = graph_[operand].type;
      const ir::CanonicalNans& nans = graph_.program->nans;
      const NodeId nan =
          graph_.add({Op::Constant, type, {}, type == Type::B64 ? nans.f64 : nans.f32});
      const NodeId isNan = graph_.add(
          {.op = Op::FUnordered, .type = Type::B1, .operands = {operand, operand}, .block = at});
      operand = graph_.add(
          {.op = Op::Select, .type = type, .operands = {isNan, nan, operand}, .block = at});
      body.insert(body.end(), {isNan, operand});
    };
    for (const NodeId id : block.body) {
      for (NodeId& operand : graph_[id].operands) fix(id, operand);
      if (id != block.body.back()) body.push_back(id);
    }
    for (const BlockId next : block.successors) {
      const std::vector<BlockId>& edges = graph_.blocks[next].predecessors;
      const size_t edge = std::ranges::find(edges, at) - edges.begin();
      for (const NodeId phi : graph_.blocks[next].phis) fix(phi, graph_[phi].operands[edge]);
    }
    body.push_back(block.body.back());
    block.body = std::move(body);
  }

  Graph& graph_;
  std::vector<NodeId> nodes_;
  std::vector<std::vector<NodeId>> choosers_;
  std::vector<bool> raw_;
  std::vector<bool> observed_;
};

}  // namespace

void canonicaliseNans(Graph& graph) { NanCanonicaliser(graph).run(); }

}  // namespace lockstep::jit
