#include "isa/amdgpu/lift/call_plan.h"

#include <algorithm>
#include <optional>

namespace lockstep::amdgpu {
namespace {

/// Inlining may double the code, and add this many instructions on top.
constexpr uint64_t kGrowthAllowance = 10'000;
/// The sizes up to which callees are inlined, tried in turn until the result is small enough.
constexpr uint64_t kCalleeLimits[] = {1'000'000, 2'000, 200, 0};

/// What can be reached from one entry without entering a callee.
struct Routine {
  uint64_t size = 0;
  std::vector<const Instruction*> calls;
  std::set<unsigned> exitRegisters;  ///< Those through which it jumps to unknown places.
  /// With all its callees inlined. Absent if that cannot be done, and while it is worked out.
  std::optional<uint64_t> fullSize;
};

class Planner {
 public:
  explicit Planner(const ReachableCode& code) : code_(code) {}

  /// Also gives the number of instructions that will be lifted.
  std::pair<CallPlan, uint64_t> plan(uint64_t calleeLimit) {
    CallPlan plan{.searchedTargets = code_.indirectTargets};
    uint64_t total = 0;
    std::set<uint64_t> entries = code_.indirectTargets;
    entries.insert(code_.entry);
    std::vector<uint64_t> pending(entries.begin(), entries.end());
    while (!pending.empty()) {
      const Routine& routine = routineAt(pending.back());
      pending.pop_back();
      total += routine.size;
      for (const Instruction* call : routine.calls) {
        if (const auto size = inlinedSize(*call); size && *size <= calleeLimit) {
          total += *size;
          markInlined(*call, plan);
          continue;
        }
        if (!code_.lastInstructions.contains(call->address)) {
          plan.searchedTargets.insert(call->nextAddress());
        }
        const auto callee = code_.targets.find(call->address);
        if (callee == code_.targets.end()) continue;
        plan.searchedTargets.insert(callee->second);
        if (entries.insert(callee->second).second) pending.push_back(callee->second);
      }
    }
    return {std::move(plan), total};
  }

 private:
  void markInlined(const Instruction& call, CallPlan& plan) {
    if (!plan.inlinedCalls.insert(call.address).second) return;
    for (const uint64_t entry : calleesOf(code_, call)) {
      for (const Instruction* inner : routineAt(entry).calls) markInlined(*inner, plan);
    }
  }

  std::optional<uint64_t> inlinedSize(const Instruction& call) {
    uint64_t total = 0;
    for (const uint64_t entry : calleesOf(code_, call)) {
      const Routine& callee = routineAt(entry);
      const bool onlyReturns =
          callee.exitRegisters.size() == callee.exitRegisters.count(call.fields.sdst);
      if (!onlyReturns || !callee.fullSize) return std::nullopt;
      total += *callee.fullSize;
    }
    return total;
  }

  const Routine& routineAt(uint64_t entry) {
    const auto [slot, isNew] = routines_.try_emplace(entry);
    Routine& routine = slot->second;
    if (!isNew) return routine;
    walk(entry, routine);
    uint64_t total = routine.size;
    for (const Instruction* call : routine.calls) {
      const std::optional<uint64_t> size = inlinedSize(*call);
      if (!size) return routine;
      total += *size;
    }
    if (total <= kCalleeLimits[0]) routine.fullSize = total;
    return routine;
  }

  void walk(uint64_t entry, Routine& routine) const {
    std::set<uint64_t> seen{entry};
    std::vector<uint64_t> pending{entry};
    while (!pending.empty()) {
      const auto found = code_.instructions.find(pending.back());
      pending.pop_back();
      if (found == code_.instructions.end()) continue;
      const Instruction& instruction = found->second;
      if (isCall(instruction)) routine.calls.push_back(&instruction);
      if (instruction.flow == Flow::IndirectJump && !code_.targets.contains(instruction.address)) {
        routine.exitRegisters.insert(instruction.fields.ssrc0);
      }
      for (const uint64_t next : code_.successors(instruction)) {
        if (seen.insert(next).second) pending.push_back(next);
      }
    }
    routine.size = seen.size();
  }

  const ReachableCode& code_;
  std::map<uint64_t, Routine> routines_;
};

}  // namespace

std::vector<uint64_t> calleesOf(const ReachableCode& code, const Instruction& call) {
  if (const auto known = code.targets.find(call.address); known != code.targets.end())
    return {known->second};
  return {code.indirectTargets.begin(), code.indirectTargets.end()};
}

CallPlan planCalls(const ReachableCode& code) {
  Planner planner(code);
  CallPlan plan;
  for (const uint64_t limit : kCalleeLimits) {
    uint64_t size = 0;
    std::tie(plan, size) = planner.plan(limit);
    if (size <= 2 * code.instructions.size() + kGrowthAllowance) break;
  }
  return plan;
}

}  // namespace lockstep::amdgpu
