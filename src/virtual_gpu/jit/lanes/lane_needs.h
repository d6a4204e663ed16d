// What one lane has to compute, if it runs a wave's code by itself.
#pragma once

#include "virtual_gpu/jit/lanes/mask_facts.h"

namespace lockstep::jit {

/// A node's value in the lane, or the lane's bit of a mask.
struct Need {
  NodeId node = kNone;
  bool isBit = false;

  size_t index() const { return size_t{node} * 2 + (isBit ? 1 : 0); }
};

/// Whether its last operand is the mask of the lanes that it acts on.
bool actsOnLanes(const Node& node);

class LaneNeeds {
 public:
  LaneNeeds(const Graph& graph, const MaskFacts& facts);

  /// False if lanes see each other: through a cross-lane operation, or a mask that is used as data.
  bool areMet() const { return areMet_; }

  /// The blocks that use it. A phi uses its input at the end of the predecessor.
  const std::vector<BlockId>& usersOf(Need need) const { return users_[need.index()]; }
  bool isNeeded(Need need) const { return !usersOf(need).empty(); }

  /// A bit that is the same for every lane in the block.
  std::optional<bool> known(Need need, BlockId block) const;

  /// What it is computed from, in the order of its operands. A merge whose mask is known has only
  /// one input. So has a test of a mask.
  std::vector<Need> inputsOf(Need need) const;

  /// Whether lanes that run together may differ in it.
  bool varies(Need need) const { return varies_[need.index()]; }

  /// Whether lanes may part at the end of the block.
  bool divides(BlockId block) const;

 private:
  void use(Need need, BlockId block);
  void useEffects(BlockId block);
  bool startsToVary(Need need) const;
  void noteDivision(BlockId from);
  void findVarying();

  const Graph& graph_;
  const MaskFacts& facts_;
  std::vector<std::vector<BlockId>> users_;
  std::vector<Need> needs_;
  std::vector<bool> varies_;
  std::vector<bool> gathers_;     ///< By block: lanes that have parted meet there.
  std::vector<bool> losesLanes_;  ///< By header: lanes leave the loop on different trips.
  bool areMet_ = true;
};

}  // namespace lockstep::jit
