// Compilers that spread a small tile over a whole block let every thread load it, and only some
// store a result. What the others have read goes nowhere, so it cannot race.
#pragma once

#include <map>
#include <set>

#include "check/plan.h"

namespace lockstep::check {

/// What can become of the values that a kernel loads. Accesses are known by their Site::place.
class ReadUses {
 public:
  struct Store {
    uint16_t place = 0;
    bool crossesLanes = false;  ///< The value may come from another lane of the wave.
  };

  ReadUses(const ir::Program& program, const Plan& plan);

  /// Whether a load's value matters only in the threads that make one of its stores.
  bool onlyFeedsStores(uint16_t load) const { return !alwaysUsed_.contains(load); }
  std::span<const Store> storesOf(uint16_t load) const;

 private:
  void study(const ir::Function& function, const Plan& plan);

  std::set<uint16_t> alwaysUsed_;
  std::map<uint16_t, std::vector<Store>> stores_;
};

}  // namespace lockstep::check
