// The code that words a failure's message runs once, yet can be far larger than the kernel, and in
// Rust it is recursive. Lanes that get there are handed to the interpreter instead. They never
// come back, so it needs only their variables and memory.
#include <algorithm>

#include "ir/builder.h"
#include "ir/control_flow.h"
#include "ir/failures.h"
#include "virtual_gpu/jit/graph/passes.h"

namespace lockstep::jit {
namespace {

using ir::Opcode;

// Less than this compiles quickly, and then the kernel's waves can still be regrouped.
constexpr size_t kLeastOperations = 3000;

/// What running a block involves, up to its first dead end.
struct Summary {
  size_t operations = 0;
  std::vector<uint32_t> callees;
  bool goesOn = true;
  /// It may wait for other lanes, or end without failing.
  bool needsScheduler = false;
};

class FailureCutter {
 public:
  explicit FailureCutter(const ir::Program& program)
      : program_(program), neverReturns_(program.functions.size(), true) {
    findFunctionsThatReturn();
    for (const ir::Function& function : program.functions) summarise(function);
  }

  std::optional<ir::Program> run() {
    for (uint32_t function = 0; function < program_.functions.size(); ++function) {
      if (function == 0 || !neverReturns_[function]) cutIn(function);
    }
    return std::move(result_);
  }

 private:
  /// Callees mostly come after their callers, so going backwards takes few rounds.
  void findFunctionsThatReturn() {
    for (bool changed = true; changed;) {
      changed = false;
      for (size_t at = program_.functions.size(); at-- > 1;) {
        if (!neverReturns_[at] || ir::findDoomedBlocks(program_.functions[at], neverReturns_)[0]) {
          continue;
        }
        neverReturns_[at] = false;
        changed = true;
      }
    }
  }

  void summarise(const ir::Function& function) {
    std::vector<Summary>& summaries = summaries_.emplace_back();
    for (const ir::BasicBlock& block : function.blocks) {
      Summary& summary = summaries.emplace_back();
      for (const ir::Operation& operation : block.operations) {
        const Opcode opcode = operation.opcode;
        ++summary.operations;
        if (opcode == Opcode::Call) {
          summary.callees.push_back(operation.immediate);
        } else if (opcode == Opcode::Exit || ir::infoOf(opcode).category == ir::OpcodeClass::Wait) {
          summary.needsScheduler = true;
        }
        summary.goesOn = !ir::isDeadEnd(operation, neverReturns_);
        if (!summary.goesOn) break;
      }
    }
    for (const ir::Loop& loop : ir::findLoops(program_, function)) {
      summaries[loop.latch].needsScheduler |= loop.polls;
    }
  }

  bool isWorthCutting(uint32_t function, BlockId block) const {
    size_t operations = 0;
    std::vector<std::vector<bool>> seen(summaries_.size());
    for (std::vector pending{std::pair(function, block)}; !pending.empty();) {
      const auto [in, at] = pending.back();
      pending.pop_back();
      seen[in].resize(summaries_[in].size());
      if (seen[in][at]) continue;
      seen[in][at] = true;
      const Summary& summary = summaries_[in][at];
      if (summary.needsScheduler) return false;
      operations += summary.operations;
      for (const uint32_t callee : summary.callees) pending.emplace_back(callee, 0);
      if (!summary.goesOn) continue;
      for (const BlockId next : program_.functions[in].blocks[at].successors) {
        pending.emplace_back(in, next);
      }
    }
    return operations >= kLeastOperations;
  }

  /// Only back edges lead to an earlier block, so one pass finds all that can still be reached.
  void cutIn(uint32_t index) {
    const ir::Function& function = program_.functions[index];
    const std::vector<bool> doomed = ir::findDoomedBlocks(function, neverReturns_);
    std::vector<bool> reached(doomed.size());
    std::vector<bool> isEntrance(doomed.size());
    reached[0] = true;
    for (BlockId at = 0; at < doomed.size(); ++at) {
      if (!reached[at]) {
        emptied(index, at).exit();
      } else if (doomed[at] && isEntrance[at] && isWorthCutting(index, at)) {
        handOver(index, at);
      } else {
        for (const BlockId next : function.blocks[at].successors) {
          reached[next] = true;
          if (!doomed[at]) isEntrance[next] = true;
        }
      }
    }
  }

  ir::Builder emptied(uint32_t function, BlockId block) {
    if (!result_) result_ = program_;
    result_->functions[function].blocks[block] = {};
    ir::Builder builder(result_->functions[function], program_.lanes);
    builder.moveTo(block);
    return builder;
  }

  void handOver(uint32_t function, BlockId block) {
    ir::Builder builder = emptied(function, block);
    builder.setOrigin(program_.functions[function].blocks[block].operations.front().origin);
    std::vector operands{builder.b64(uint64_t{function} << 32 | block)};
    for (const ir::Variable variable : ir::variablesReadFrom(program_.functions[function], block)) {
      operands.push_back(builder.get(variable));
    }
    builder.trap(ir::TrapReason::Requested);
    result_->functions[function].blocks[block].operations.back().operands = std::move(operands);
  }

  const ir::Program& program_;
  std::vector<bool> neverReturns_;
  std::vector<std::vector<Summary>> summaries_;  ///< By function and block.
  std::optional<ir::Program> result_;
};

}  // namespace

std::optional<ir::Program> cutOffFailures(const ir::Program& program) {
  return FailureCutter(program).run();
}

}  // namespace lockstep::jit
