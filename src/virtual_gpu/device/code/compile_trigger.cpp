#include "virtual_gpu/device/code/compile_trigger.h"

#include <algorithm>

#include "ir/control_flow.h"
#include "ir/failures.h"

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using Duration = CompileTrigger::Duration;

constexpr Duration kCostOfAnyKernel = 6ms;
/// Beyond this, operations cost twice as much.
constexpr Duration kCostOfLargeKernel = 500ms;

/// A launch's first blocks meet cold caches and page faults, so they predict little.
constexpr Duration kEnoughToPredict = 1ms;

/// Fitted to a few dozen kernels, and mostly right within a factor of two.
Duration costOf(const ir::Operation& operation) {
  using enum ir::OpcodeClass;
  switch (ir::classOf(operation)) {
    case Pure:
    case CrossLane:
      return 100us;
    case Memory:
    case Matrix:
    case Wait:
      return 300us;
    case Terminator:
      return 150us;
    default:
      return operation.opcode == ir::Opcode::SetActive ? 400us : 0us;
  }
}

}  // namespace

/// Code that can only fail is left out, as the JIT leaves it out if it is large.
CompileTrigger::CompileTrigger(const ir::Program& program) : cost_(kCostOfAnyKernel) {
  std::vector<bool> isCalled(program.functions.size());
  for (std::vector<uint32_t> pending{0}; !pending.empty();) {
    const ir::Function& function = program.functions[pending.back()];
    pending.pop_back();
    // Much of what a machine instruction is lifted to folds away, unless the masks have to stay.
    const bool folds = program.divergence == ir::Divergence::ByMask &&
                       std::ranges::none_of(ir::findLoops(program, function), &ir::Loop::polls);
    const std::vector<bool> doomed = ir::findDoomedBlocks(function);
    for (ir::BlockId at = 0; at < doomed.size(); ++at) {
      if (doomed[at] && !doomed[0]) continue;
      for (const ir::Operation& operation : function.blocks[at].operations) {
        cost_ += costOf(operation) / (folds ? 3 : 1);
        for (const uint32_t callee : ir::calleesOf(program, operation)) {
          if (!isCalled[callee]) pending.push_back(callee);
          isCalled[callee] = true;
        }
      }
    }
  }
  cost_ += std::max(cost_ - kCostOfLargeKernel, Duration());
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
  return 3 * spent >= cost_ * (1 << 2 * std::min(tries, 10U));
}

}  // namespace lockstep::device
