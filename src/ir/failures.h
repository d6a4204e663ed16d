// Finds the code that can only end the launch: that of assertions, panics and traps.
#pragma once

#include <vector>

#include "ir/program.h"

namespace lockstep::ir {

/// Whether lanes never get past it. `neverReturns` says that of each function, or is empty.
bool isDeadEnd(const Operation& operation, const std::vector<bool>& neverReturns);

/// For each block, whether no way leads from it to the function's return or exit.
std::vector<bool> findDoomedBlocks(const Function& function,
                                   const std::vector<bool>& neverReturns = {});

/// The variables that `block`, or any block that can follow it, reads. They are in rising order.
std::vector<Variable> variablesReadFrom(const Function& function, BlockId block);

}  // namespace lockstep::ir
