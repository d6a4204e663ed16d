// Decides how each call is lifted. A call to a known function that does not recurse gets its own
// copy of the callee, which keeps the control flow as plain as the source's. All other calls, and
// the returns from them, go through one search for the target's address.
#pragma once

#include <set>

#include "isa/amdgpu/reachable_code.h"

namespace lockstep::amdgpu {

struct CallPlan {
  std::set<uint64_t> inlinedCalls;
  /// Where that search can lead: callees, and the instructions after calls that are not inlined.
  std::set<uint64_t> searchedTargets;
};

CallPlan planCalls(const ReachableCode& code);

/// Where a call may lead.
std::vector<uint64_t> calleesOf(const ReachableCode& code, const Instruction& call);

}  // namespace lockstep::amdgpu
