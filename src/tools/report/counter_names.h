// The names that JSON reports give to counters.
#pragma once

#include "lockstep/profile.h"

namespace lockstep::report {

constexpr std::array kCacheNames{"instruction", "scalar", "l0", "l1", "l2", "infinity"};

template <class MaybeConstCounters, class Visit>
void forEachCounter(MaybeConstCounters& counters, Visit visit) {
  visit("instructions", counters.instructions);
  visit("scalar_instructions", counters.scalarInstructions);
  visit("vector_instructions", counters.vectorInstructions);
  visit("active_lanes", counters.activeLanes);
  visit("integer_instructions", counters.mix.integer);
  visit("float_instructions", counters.mix.floating);
  visit("special_instructions", counters.mix.special);
  visit("matrix_instructions", counters.mix.matrix);
  visit("memory_instructions", counters.mix.memory);
  visit("cross_lane_instructions", counters.mix.crossLane);
  visit("control_instructions", counters.mix.control);
  visit("wait_instructions", counters.mix.wait);
  visit("branches", counters.branches);
  visit("divergent_branches", counters.divergentBranches);
  visit("idle_lanes", counters.idleLanes);
  visit("waterfall_loops", counters.waterfallLoops);
  visit("waterfall_trips", counters.waterfallTrips);
  const auto visitGlobal = [&](const std::string& name, auto& counts) {
    visit(name + "_requests", counts.requests);
    visit(name + "_sectors", counts.sectors);
    visit(name + "_bytes", counts.bytes);
  };
  visitGlobal("global_load", counters.globalLoad);
  visitGlobal("global_store", counters.globalStore);
  visitGlobal("global_atomic", counters.globalAtomic);
  visitGlobal("local_load", counters.localLoad);
  visitGlobal("local_store", counters.localStore);
  const auto visitShared = [&](const std::string& name, auto& counts) {
    visit(name + "_requests", counts.requests);
    visit(name + "_passes", counts.passes);
    visit(name + "_bank_conflicts", counts.bankConflicts);
  };
  visitShared("shared_load", counters.sharedLoad);
  visitShared("shared_store", counters.sharedStore);
  visitShared("shared_atomic", counters.sharedAtomic);
  visit("shared_broadcasts", counters.sharedBroadcasts);
  visit("atomic_collisions", counters.atomicCollisions);
  visit("constant_load_requests", counters.constantLoadRequests);
  visit("half_flops", counters.halfFlops);
  visit("single_flops", counters.singleFlops);
  visit("double_flops", counters.doubleFlops);
  visit("matrix_flops", counters.matrixFlops);
}

}  // namespace lockstep::report
