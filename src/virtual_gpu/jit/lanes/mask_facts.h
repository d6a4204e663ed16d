// Machine code keeps a bit for each lane in scalar registers. This looks at such masks as one lane
// does, if at each test of a mask for zero it goes the way that its own bit says.
#pragma once

#include <map>
#include <optional>

#include "virtual_gpu/jit/graph/graph.h"

namespace lockstep::jit {

/// Whether any lane's bit is set.
struct MaskTest {
  NodeId mask = kNone;
  bool isTrueIfAny = true;
};

/// Works on each bit of its operands by itself. A Select's condition is the same for all bits.
bool isBitwise(Op op);

class MaskFacts {
 public:
  /// The bits that a lane is known to have.
  using Bits = std::map<NodeId, bool>;

  explicit MaskFacts(const Graph& graph);

  /// Whether its bits come from the lanes, so that no lane could compute all of it.
  bool isFromLanes(NodeId id) const { return isFromLanes_[id]; }
  std::optional<MaskTest> testOf(NodeId condition) const;
  /// That of the block's branch.
  std::optional<MaskTest> testEnding(BlockId block) const;
  /// Where a lane with that bit goes from a block that ends in a test.
  BlockId successorFor(BlockId block, bool bit) const;

  const Bits& in(BlockId block) const { return known_[block]; }
  Bits onEdge(BlockId from, BlockId to) const;
  std::optional<bool> bitOf(NodeId mask, const Bits& bits, unsigned depth = 0) const;

 private:
  void findMasksFromLanes();
  void assume(NodeId mask, bool bit, Bits& bits, unsigned depth = 0) const;
  Bits comingFrom(BlockId block, size_t edge) const;

  const Graph& graph_;
  std::vector<bool> isFromLanes_;
  std::vector<Bits> known_;  ///< By block.
};

}  // namespace lockstep::jit
