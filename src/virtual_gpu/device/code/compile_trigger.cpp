#include "virtual_gpu/device/code/compile_trigger.h"

namespace lockstep::device {
namespace {

using namespace std::chrono_literals;
using Duration = CompileTrigger::Duration;

/// A launch's first blocks meet cold caches and page faults, so they predict little.
constexpr Duration kEnoughToPredict = 2ms;

/// About the cost of loading the JIT, and then code from its disk cache.
constexpr Duration kWorthLookingInCache = 15ms;

/// Together, about half of what a compilation takes. It runs beside the launch, so it starts early.
constexpr Duration kWorthCompiling = 30ms;
constexpr Duration kWorthCompilingPerOperation = 100us;

/// A long compilation is wasted if the launch ends first, so the work ahead then counts for less.
constexpr Duration kLongCompilation = 300ms;
constexpr int kDoubtOfLongCompilation = 4;

}  // namespace

CompileTrigger::CompileTrigger(const ir::Program& program) : worthCompiling_(kWorthCompiling) {
  for (const ir::Function& function : program.functions) {
    for (const ir::BasicBlock& block : function.blocks) {
      worthCompiling_ += kWorthCompilingPerOperation * block.operations.size();
    }
  }
}

CompileTrigger::Advice CompileTrigger::advise(Duration spent, Duration ahead) const {
  if (spent < kEnoughToPredict) return Advice::Wait;
  const bool isLong = worthCompiling_ > kLongCompilation;
  // It also takes longer until such a kernel's blocks run at their usual speed.
  const bool mayDecide = !isLong || spent >= kLongCompilation;
  const Duration trusted = isLong ? ahead / kDoubtOfLongCompilation : ahead;
  if (mayDecide && spent + trusted >= worthCompiling_) {
    return trusted >= 2 * worthCompiling_ ? Advice::CompileUrgently : Advice::Compile;
  }
  return spent + ahead >= kWorthLookingInCache ? Advice::LookInCache : Advice::Wait;
}

}  // namespace lockstep::device
