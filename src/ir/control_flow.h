#pragma once

#include <optional>

#include <vector>

#include "ir/program.h"

namespace lockstep::ir {

/// Puts each function's blocks in the order in which diverged lanes are run. Both engines need it
/// and follow one rule: of the lanes that can run, those at the earliest block go first, joined by
/// any lanes that wait at that block. Lanes therefore reconverge at the post-dominator at the
/// latest, and at the same places in both engines. A call finishes before its caller goes on.
///
/// Afterwards:
/// - every block is reachable, no edge leads to the entry, and a branch has two distinct targets;
/// - a loop is a run of consecutive blocks, entered only at the first, whose last block holds
///   nothing but the loop's one backward jump; every other edge leads forward;
/// - an edge to a block that does nothing but exit has a copy of its own, placed right after its
///   source, so that threads that return early are never waited for.
void orderBlocks(Program& program);

struct Loop {
  BlockId header = 0;
  BlockId latch = 0;
  /// It may be waiting for another thread, so others must get their turn: it reads volatile or
  /// atomic memory or the clock, or sleeps, itself or in a call.
  bool polls = false;
  /// It has no inner loop, and tests a unit: another trip is futile until others have run.
  bool waits = false;

  /// It has no inner loop, and each trip reads the same places: only others can end it.
  bool spins = false;

  /// After this many in a row, a polling loop lets the other lanes, waves and blocks run.
  unsigned tripsPerTurn() const { return waits ? 1 : spins ? 2 : 128; }
};

/// The loops of a function that orderBlocks() has arranged, in the order of their latches.
std::vector<Loop> findLoops(const Program& program, const Function& function);

/// The functions that a Call or a CallIndirect can reach; none for another operation.
std::vector<uint32_t> calleesOf(const Program& program, const Operation& operation);

bool makesRequests(const Program& program, std::optional<Unit> only = std::nullopt);

}  // namespace lockstep::ir
