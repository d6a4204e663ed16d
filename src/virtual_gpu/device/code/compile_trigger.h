#pragma once

#include <chrono>

#include "ir/program.h"

namespace lockstep::device {

/// Says when the JIT is likely to pay for a kernel that is being interpreted.
class CompileTrigger {
 public:
  using Duration = std::chrono::steady_clock::duration;
  enum class Advice : uint8_t {
    Interpret,
    CompileMeanwhile,
    /// The interpreter would add little in that time, so the launch may as well wait.
    CompileFirst,
  };

  explicit CompileTrigger(const ir::Program& program);

  /// An estimate of the time to compile.
  Duration cost() const { return cost_; }

  /// `spent` is all the time in the interpreter so far.
  Advice atLaunch(Duration spent) const;

  /// `ahead` is how long the launch would still take in the interpreter, with all its workers.
  Advice betweenBlocks(Duration spent, Duration ahead) const;

  /// Whether to compile for a block that has been interpreted for so long, after that many tries.
  bool takesOver(Duration spent, unsigned tries) const;

 private:
  Duration cost_;
};

}  // namespace lockstep::device
