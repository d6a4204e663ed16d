// Compilers that spread a small tile over a whole block let several threads do one thread's work.
// They all load it and only some store a result, or all store the same sum. Neither is a race.
#pragma once

#include <map>
#include <set>

#include "tools/check/plan.h"

namespace lockstep::check {

/// Where a kernel's loads lead, and what its stores hold. Accesses are known by their
/// CheckSite::place.
class ValueFlow {
 public:
  struct Store {
    uint16_t place = 0;
    bool crossesLanes = false;  ///< The value may come from another lane of the wave.
  };

  ValueFlow(const ir::Program& program, const Plan& plan);

  /// Whether a load's value matters only in the threads that make one of its stores.
  bool onlyFeedsStores(uint16_t load) const { return !alwaysUsed_.contains(load); }
  std::span<const Store> storesOf(uint16_t load) const;

  /// Whether a store's value has been through a butterfly of shuffles. Each lane then holds the
  /// whole result, which it may have rounded differently.
  bool storesReduction(uint16_t store) const { return reductions_.contains(store); }

 private:
  void study(const ir::Function& function, const Plan& plan);

  std::set<uint16_t> alwaysUsed_;
  std::set<uint16_t> reductions_;
  std::map<uint16_t, std::vector<Store>> stores_;
};

}  // namespace lockstep::check
