// How many real registers a function will need. Only ptxas knows, so these are two estimates.
#pragma once

#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

struct RegisterPressure {
  /// The most words that are live at once, in the order in which the instructions are written.
  uint32_t peak = 0;
  /// Of those at a loop's head or a barrier, the ones that no other order could free: what the loop
  /// carries from trip to trip, and what has been loaded from memory that may change.
  uint32_t firm = 0;
};

RegisterPressure registerPressureOf(const Function& function);

}  // namespace lockstep::ptx
