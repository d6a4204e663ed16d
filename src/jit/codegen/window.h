#pragma once

#include "jit/codegen/kernel_function.h"

namespace lockstep::jit {

/// The piece of memory that a run of lanes covers when their addresses have a small stride. It is
/// read or written whole, and shuffles put each element in its place.
class Window {
 public:
  Window(const ir::Access& access, unsigned run, int64_t stride)
      : access_(access), run_(run), stride_(stride) {}

  /// Whether a window is right for such addresses, and quicker than going lane by lane.
  bool isWorthwhile() const;
  bool isDense() const {
    return stride_ == access_.bytes() || stride_ == -int64_t{access_.bytes()};
  }
  unsigned run() const { return run_; }
  /// Where it starts, from the first lane's address.
  int64_t start() const { return stride_ < 0 ? stride_ * (run_ - 1) : 0; }
  unsigned bytes() const;

  /// For each element of the access, a vector for the run; with a stride of zero, a scalar.
  Values load(KernelFunction& function, Value* pointer) const;
  /// The elements are vectors for the whole wave, of which the run starts at `firstLane`.
  void store(KernelFunction& function, Value* pointer, const Values& elements, Value* mask,
             unsigned firstLane) const;

 private:
  int position(unsigned lane, unsigned element) const;

  ir::Access access_;
  unsigned run_;
  int64_t stride_;
};

}  // namespace lockstep::jit
