#include "virtual_gpu/device/code/compile_trigger.h"

#include <algorithm>

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using Duration = CompileTrigger::Duration;

constexpr Duration kCostOfAnyKernel = 8ms;
constexpr Duration kCostPerOperation = 25us;

/// A launch's first blocks meet cold caches and page faults, so they predict little.
constexpr Duration kEnoughToPredict = 1ms;

}  // namespace

CompileTrigger::CompileTrigger(const ir::Program& program) {
  for (const ir::Function& function : program.functions) {
    for (const ir::BasicBlock& block : function.blocks) operations_ += block.operations.size();
  }
}

Duration CompileTrigger::cost() const { return kCostOfAnyKernel + kCostPerOperation * operations_; }

CompileTrigger::Advice CompileTrigger::atLaunch(Duration spent) const {
  return spent >= 2 * cost() ? Advice::CompileMeanwhile : Advice::Interpret;
}

CompileTrigger::Advice CompileTrigger::betweenBlocks(Duration spent, Duration ahead) const {
  if (spent < std::max(kEnoughToPredict, cost() / 16)) return Advice::Interpret;
  if (ahead >= cost()) return Advice::CompileFirst;
  return spent >= 4 * cost() && 2 * ahead >= cost() ? Advice::CompileMeanwhile : Advice::Interpret;
}

bool CompileTrigger::takesOver(Duration spent, unsigned tries) const {
  return 2 * spent >= cost() * (1 << 2 * std::min(tries, 10U));
}

}  // namespace lockstep::device
