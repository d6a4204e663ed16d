// Moves lanes from block to block. A uniform branch stays a branch. After a divergent one, each
// block has a mask of the lanes that wait for it, and the earliest block with any runs next.
#pragma once

#include "virtual_gpu/jit/codegen/value_table.h"

namespace lockstep::jit {

class LaneFlow {
 public:
  LaneFlow(KernelFunction& function, ValueTable& values);

  /// Leaves the builder in the block, with its phis defined.
  void enterBlock(BlockId block);
  void leaveBlock();

  /// The lanes that run now: under Divergence::ByMask, all of the wave's.
  Value* mask() const { return mask_; }
  bool othersMayWait() const { return !waiting().empty() || graph_.isRoutine(); }

  /// Suspends the running lanes. The runner may take the others away, or resume only those.
  void wait(const WaitPoint& point, Value* waitFlags);
  /// Like wait(), but only if `isReady` is false; `ready` and `resumed` give the results.
  Values waitUnless(Value* isReady, const WaitPoint& point, const std::function<Values()>& ready,
                    const std::function<void()>& prepare, const std::function<Values()>& resumed);

 private:
  struct Target {
    BasicBlock* test = nullptr;  ///< Goes to `body` if the block has lanes.
    BasicBlock* body = nullptr;
    llvm::AllocaInst* lanes = nullptr;
    llvm::AllocaInst* trips = nullptr;  ///< In the header of a polling loop.
    std::vector<Slots> phis;
  };

  const BlockSet& waiting() const { return function_.analysis.blocks[block_].waiting; }
  Value* strandLanes();
  void emitTest();
  void sendLanes(BlockId target, Value* lanes);
  void jump(BlockId target);
  void branch(NodeId condition);
  void closeLoop(BlockId header);
  void exit();
  void goOn(const BlockSet& occupied, BlockId surelyOccupied = kNone);

  KernelFunction& function_;
  llvm::IRBuilder<>& builder_;
  ValueTable& values_;
  const Graph& graph_;
  std::vector<Target> targets_;
  bool tracksLiveLanes_ = false;
  BlockId block_ = 0;
  Value* mask_ = nullptr;
};

}  // namespace lockstep::jit
