// The verifier checks that:
// - each block ends in its only terminator, and its edges are known at both ends;
// - each node is in one block, which it names, and phis have an input for each edge;
// - a value is defined before each use, in a block that dominates it, and leaves a loop only
//   through a phi;
// - lane-wise nodes, phis and merges have the right types;
// - a node and its results name each other.
#include "virtual_gpu/jit/graph/verifier.h"

#include <algorithm>

#include "ir/verifier.h"
#include "support/error.h"
#include "virtual_gpu/jit/graph/text.h"

namespace lockstep::jit {
namespace {

bool isTerminator(Op op) { return op >= Op::Jump && op <= Op::Trap; }

/// Building the graph does away with variables, indirect calls and hints.
bool mayStandInBody(Op op) {
  return !isLeaf(op) && op != Op::Phi && (op < Op::Get || op > Op::SetActive) &&
         op != Op::CallIndirect && op != Op::Mark;
}

class Verifier {
 public:
  explicit Verifier(const Graph& graph) : graph_(graph), positions_(graph.nodes.size(), kNone) {}

  void run() {
    for (block_ = 0; block_ < graph_.blocks.size(); ++block_) placeNodes();
    for (block_ = 0; block_ < graph_.blocks.size(); ++block_) {
      const Block& block = graph_.blocks[block_];
      checkEdges(block);
      for (const NodeId id : block.phis) checkPhi(block, graph_[node_ = id]);
      for (const NodeId id : block.body) checkNode(graph_[node_ = id]);
    }
  }

 private:
  void require(bool holds, std::string_view problem) const {
    if (holds) return;
    fail("invalid graph in block {}, at {}: {}", block_,
         node_ == kNone ? "its edges" : nameOf(graph_[node_].op), problem);
  }

  void placeNodes() {
    const Block& block = graph_.blocks[block_];
    for (const auto* nodes : {&block.phis, &block.body}) {
      for (const NodeId id : *nodes) {
        node_ = id;
        require(positions_[id] == kNone, "it stands in two places");
        require(graph_[id].block == block_, "it names another block");
        positions_[id] = count_++;
      }
    }
  }

  void checkEdges(const Block& block) {
    node_ = kNone;
    require(!block.body.empty() && isTerminator(graph_[block.body.back()].op),
            "it has no terminator");
    const Op last = graph_[block.body.back()].op;
    require(block.successors.size() == (last == Op::Branch ? 2U
                                        : last == Op::Jump ? 1U
                                                           : 0U),
            "wrong number of successors");
    for (const BlockId next : block.successors) {
      require(next < graph_.blocks.size() &&
                  std::ranges::count(graph_.blocks[next].predecessors, block_) ==
                      std::ranges::count(block.successors, next),
              "a successor does not know it");
      require(next > block_ || graph_.blocks[next].latch == block_, "only a latch may go back");
    }
    for (const BlockId before : block.predecessors) {
      require(std::ranges::count(graph_.blocks[before].successors, block_) != 0,
              "a predecessor does not know it");
    }
  }

  void requireAvailable(NodeId id, BlockId user, uint32_t position) const {
    require(id < graph_.nodes.size(), "an operand does not exist");
    if (isLeaf(graph_[id].op)) return;
    require(positions_[id] < position, "an operand is not defined before it");
    require(graph_.dominates(graph_[id].block, user), "an operand's block does not dominate it");
    require(graph_.staysInLoop(id, user), "an operand leaves its loop without a phi");
  }

  void checkPhi(const Block& block, const Node& phi) const {
    require(phi.op == Op::Phi, "it is no phi");
    require(phi.operands.size() == block.predecessors.size(), "it needs an input for each edge");
    for (size_t edge = 0; edge < phi.operands.size(); ++edge) {
      const BlockId from = block.predecessors[edge];
      requireAvailable(phi.operands[edge], from, positions_[graph_.blocks[from].body.back()]);
      require(graph_[phi.operands[edge]].type == phi.type, "an input has another type");
    }
  }

  void checkNode(const Node& node) const {
    require(mayStandInBody(node.op), "it may not stand in a block's body");
    require(isTerminator(node.op) == (node_ == graph_.blocks[block_].body.back()),
            "a terminator must come last");
    std::vector<Type> types;
    for (const NodeId operand : node.operands) {
      requireAvailable(operand, block_, positions_[node_]);
      types.push_back(graph_[operand].type);
    }
    if (isLaneWise(node.op)) {
      require(!types.empty(), "it has no operands");
      const std::optional<ir::Signature> signature = ir::signatureOf(graph_.pureOperation(node));
      require(signature && signature->operands == types && signature->result == node.type,
              "wrong types");
    }
    if (node.op == Op::Merge)
      require(types == std::vector{graph_.maskType(), node.type, node.type}, "wrong types");
    if (node.op == Op::Branch) require(types == std::vector{Type::B1}, "wrong types");
    if (node.op == Op::Result) {
      const std::vector<NodeId>& results = graph_[node.operands.at(0)].results;
      require(node.immediate < results.size() && results[node.immediate] == node_,
              "its operand does not list it");
    }
    for (const NodeId result : node.results) {
      require(result == kNone ||
                  (positions_[result] != kNone && graph_[result].operands == std::vector{node_}),
              "a result is not its own");
    }
  }

  const Graph& graph_;
  std::vector<uint32_t> positions_;
  uint32_t count_ = 0;
  BlockId block_ = 0;
  NodeId node_ = kNone;
};

}  // namespace

void verify(const Graph& graph) { Verifier(graph).run(); }

}  // namespace lockstep::jit
