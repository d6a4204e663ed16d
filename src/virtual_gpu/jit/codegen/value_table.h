#pragma once

#include "virtual_gpu/jit/codegen/kernel_function.h"

namespace lockstep::jit {

using Slots = llvm::SmallVector<llvm::AllocaInst*, 1>;

/// The LLVM values behind the nodes. A node's parts are one vector if it varies, and else one
/// scalar for the start of each run; other forms are made from those where they are needed.
class ValueTable {
 public:
  explicit ValueTable(KernelFunction& function);

  void enterBlock(BlockId block);
  void define(NodeId id, const Values& parts);

  Values parts(NodeId id);
  Value* vector(NodeId id);
  /// What the pattern gives in that lane, which is the value unless there is a wrap.
  Value* scalar(NodeId id, unsigned lane = 0);
  /// A b1 as a lane mask.
  Value* mask(NodeId id);
  /// The value in a lane that is known only at run time.
  Value* inLane(NodeId id, Value* lane);
  /// The node's value as parts for another pattern, which it must fit.
  Values partsAs(NodeId id, const Pattern& pattern);
  /// Whether no extension in the pattern wraps.
  Value* isRegular(const Pattern& pattern);

  /// Room for a node's parts.
  Slots newSlots(NodeId id);
  Values read(const Slots& slots);
  void write(const Slots& slots, const Values& parts);
  /// Says that the contents no longer matter, which ends their live range.
  void forget(const Slots& slots);

 private:
  Value* leaf(NodeId id);
  Value* special(ir::Special which, unsigned lane);
  Value* threadIndex(unsigned axis, Value* flat);
  Value* flatIndex(unsigned lane);
  Value* regularVector(NodeId id);
  Value* extendLowHalf(NodeId extension, Value* wide);

  KernelFunction& function_;
  llvm::IRBuilder<>& builder_;
  const Graph& graph_;
  const Analysis& analysis_;
  BlockId block_ = 0;
  std::vector<Values> parts_;
  /// For nodes that other blocks use. A block that has no lanes is skipped, so in the generated
  /// code a definition need not dominate its uses.
  std::vector<Slots> slots_;
  std::vector<std::vector<NodeId>> slottedInLoop_;
};

}  // namespace lockstep::jit
