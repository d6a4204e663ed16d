#pragma once

#include "virtual_gpu/jit/graph/rewriter.h"

namespace lockstep::jit {

/// The rewrites that every pass wants: what the specialisation fixes, and operations that change
/// nothing. Constants go to the right.
class IdentityRewriter : public Rewriter {
 public:
  using Rewriter::Rewriter;

 protected:
  NodeId rewrite(NodeId id) override;

  /// An address as a node plus a constant; the node is kNone for a constant address.
  std::pair<NodeId, uint64_t> splitOffset(NodeId address) const;

 private:
  NodeId rewriteSpecial(NodeId id);
  NodeId rewriteResult(NodeId id);
  NodeId rewriteBinary(NodeId id);
  bool isArgumentAddress(NodeId id) const;
  bool alignsArguments(NodeId address, NodeId mask) const;
  std::optional<uint64_t> argumentOffset(const Node& load) const;
  std::optional<uint64_t> fixedArgument(uint64_t offset, unsigned bytes) const;
};

}  // namespace lockstep::jit
