#pragma once

#include "virtual_gpu/jit/codegen/kernel_function.h"

namespace lockstep::jit {

/// The piece of memory that a run of lanes covers when their addresses lie close together. It is
/// read or written whole, and shuffles put each element in its place.
class Window {
 public:
  /// For `count` lanes from `firstLane`, which lie in one run of a pattern with tidy offsets.
  Window(const ir::Access& access, const Pattern& addresses, unsigned firstLane, unsigned count);

  unsigned firstLane() const { return firstLane_; }
  unsigned laneCount() const { return positions_.size(); }
  /// Where it starts, from the address of the first lane of the pattern's run.
  int64_t start() const { return start_; }
  /// What the lanes reach, and that rounded up to whole vectors, as a load reads it.
  unsigned usedBytes() const { return usedElements_ * access_.elementBytes; }
  unsigned readBytes() const { return vectorElements() * access_.elementBytes; }

  /// Roughly in instructions; none if it is too large or sparse.
  std::optional<unsigned> cost() const;
  bool isOneAddress() const { return usedElements_ == access_.count; }
  bool splitsElements() const { return piecesPerElement_ > 1; }
  /// No two lanes touch the same element.
  bool isOneToOne() const;
  /// The lanes touch each element of the vector exactly once.
  bool isDense() const;

  /// For each element of the access, a vector for the lanes; a scalar if they share one address.
  Values load(KernelFunction& function, Value* pointer) const;
  /// The elements are vectors for the whole wave. Not if splitsElements().
  void store(KernelFunction& function, Value* pointer, const Values& elements, Value* mask) const;

 private:
  unsigned vectorElements() const;
  bool isInOrder() const;

  /// If lanes lie a part of an element apart, this describes the access in such smaller pieces.
  ir::Access access_;
  unsigned piecesPerElement_ = 1;
  unsigned firstLane_;
  int64_t start_ = 0;
  unsigned usedElements_ = 0;
  std::vector<int> positions_;  ///< Of each lane's first element.
};

}  // namespace lockstep::jit
