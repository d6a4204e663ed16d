#include "virtual_gpu/device/code/compile_trigger.h"

#include <algorithm>

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using Duration = CompileTrigger::Duration;

constexpr Duration kCostOfAnyKernel = 6ms;

/// A launch's first blocks meet cold caches and page faults, so they predict little.
constexpr Duration kEnoughToPredict = 1ms;

/// Fitted to a few dozen kernels, and mostly right within a factor of two.
Duration costOf(const ir::Operation& operation, ir::Divergence divergence) {
  using enum ir::OpcodeClass;
  // Much of what a machine instruction is lifted to folds away.
  const int share = divergence == ir::Divergence::ByMask ? 2 : 1;
  switch (ir::classOf(operation)) {
    case Pure:
    case CrossLane:
      return 100us / share;
    case Memory:
    case Matrix:
    case Wait:
      return 300us / share;
    case Terminator:
      return 150us / share;
    default:
      return operation.opcode == ir::Opcode::SetActive ? 400us : 0us;
  }
}

}  // namespace

CompileTrigger::CompileTrigger(const ir::Program& program) : cost_(kCostOfAnyKernel) {
  for (const ir::Function& function : program.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      for (const ir::Operation& operation : block.operations)
        cost_ += costOf(operation, program.divergence);
    }
  }
}

CompileTrigger::Advice CompileTrigger::atLaunch(Duration spent) const {
  return spent >= 2 * cost_ ? Advice::CompileMeanwhile : Advice::Interpret;
}

CompileTrigger::Advice CompileTrigger::betweenBlocks(Duration spent, Duration ahead) const {
  if (spent < std::max(kEnoughToPredict, cost_ / 16)) return Advice::Interpret;
  if (3 * ahead >= 2 * cost_) return Advice::CompileFirst;
  return spent >= 4 * cost_ && 2 * ahead >= cost_ ? Advice::CompileMeanwhile : Advice::Interpret;
}

bool CompileTrigger::takesOver(Duration spent, unsigned tries) const {
  return 2 * spent >= cost_ * (1 << 2 * std::min(tries, 10U));
}

}  // namespace lockstep::device
