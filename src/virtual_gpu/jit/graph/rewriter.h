#pragma once

#include <unordered_map>
#include <vector>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// One forward pass over a graph, in which a subclass replaces nodes. The rewriter itself folds
/// constants, shares equal nodes, and drops phis that choose nothing and nodes that die.
class Rewriter {
 public:
  explicit Rewriter(Graph& graph) : graph_(graph) {}
  virtual ~Rewriter() = default;

  /// Whether anything was replaced.
  bool run();

 protected:
  /// Sees each node but the phis, after its operands. Returns its replacement, or `id` to keep it.
  virtual NodeId rewrite(NodeId id) = 0;
  /// Gives an input to a phi from addPhi(), at the end of that predecessor.
  virtual NodeId phiInput(NodeId /*phi*/, size_t /*edge*/) { return kNone; }

  /// Adds a node at the current place, after rewriting it too.
  NodeId make(Node node);
  NodeId make(Op op, NodeId a);
  NodeId make(Op op, NodeId a, NodeId b);
  NodeId select(NodeId condition, NodeId ifTrue, NodeId ifFalse);
  /// Adds a node at the current place, as it is.
  NodeId insert(Node node) { return place(graph_.add(std::move(node))); }
  NodeId constant(Type type, uint64_t bits);
  /// Its inputs come from phiInput() once the pass has seen every block.
  NodeId addPhi(BlockId block, Type type);

  NodeId latest(NodeId id) const;
  bool is(NodeId id, Op op) const { return graph_[id].op == op; }
  NodeId operandOf(NodeId id, size_t index) const { return graph_[id].operands[index]; }
  /// Whether a node placed earlier in this pass can be used at the current place.
  bool isAvailable(NodeId id) const;

  Graph& graph_;

 private:
  NodeId visit(NodeId id);
  NodeId foldConstants(const Node& node);
  NodeId place(NodeId id);
  void replace(NodeId id, NodeId replacement);
  void updateOperands(NodeId id);
  bool prunePhis(BlockId block);
  void completeAddedPhis();

  BlockId block_ = 0;
  uint32_t sequence_ = 0;
  bool changed_ = false;
  std::vector<NodeId> replacements_;
  std::unordered_multimap<uint64_t, NodeId> placed_;
  std::vector<NodeId> addedPhis_;
  std::vector<NodeId> terminators_;
};

}  // namespace lockstep::jit
