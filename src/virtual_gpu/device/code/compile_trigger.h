#pragma once

#include <chrono>

#include "ir/program.h"

namespace lockstep::device {

/// Says when the JIT is likely to pay for a kernel that is being interpreted.
class CompileTrigger {
 public:
  using Duration = std::chrono::steady_clock::duration;
  enum class Advice : uint8_t {
    Wait,
    LookInCache,
    Compile,
    /// The interpreter is bound to lose the race, so a core does more for the launch by compiling.
    CompileUrgently,
  };

  explicit CompileTrigger(const ir::Program& program);

  /// `spent` is all the time in the interpreter so far, and `ahead` what the launch still has.
  Advice advise(Duration spent, Duration ahead) const;

 private:
  Duration worthCompiling_;
};

}  // namespace lockstep::device
