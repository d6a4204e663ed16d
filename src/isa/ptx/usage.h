// What each function needs, found by looking at its operands without lifting it.
#pragma once

#include <map>
#include <set>

#include "isa/ptx/calling_convention.h"

namespace lockstep::ptx {

/// A function's part of local memory: its .local variables, and parameters whose address it takes.
struct Frame {
  std::map<uint32_t, uint64_t> offsets;  ///< By variable.
  uint64_t bytes = 0;
  uint64_t alignment = 4;
};

struct FunctionUsage {
  std::set<uint32_t> callees;  ///< Those that are defined.
  std::set<CallShape> indirectCalls;
  std::set<uint32_t> sharedVariables;
  Frame frame;
  bool movesStack = false;
  bool readsLaunchTail = false;
  bool usesReservedShared = false;
  bool seesRanks = false;
};

struct Usage {
  std::vector<FunctionUsage> functions;
  /// The functions whose address is taken anywhere, which an indirect call of that shape may reach.
  std::map<CallShape, std::set<uint32_t>> indirectTargets;
};

Usage findUsage(const Syntax& syntax);

}  // namespace lockstep::ptx
