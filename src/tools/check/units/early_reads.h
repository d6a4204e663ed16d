#pragma once

#include <unordered_map>
#include <unordered_set>

#include "ir/program.h"

namespace lockstep::check {

/// Moves between registers count as no reads, since an assembler makes none of them.
struct EarlyReads {
  /// By operation: the product of a group whose result it reads, on some path with no wait for it.
  std::unordered_map<const ir::Operation*, const ir::Operation*> products;
  /// Those whose values go to more than a product or the stack.
  std::unordered_set<const ir::Operation*> usedLoads;
};

EarlyReads findEarlyReads(const ir::Function& function);

}  // namespace lockstep::check
