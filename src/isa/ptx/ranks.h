// A shared address has its block's rank in the top byte, as on hardware, but only in kernels that
// could tell. The IR's offsets are plain for the own block: see ir::kRankShift.
#pragma once

#include "ir/builder.h"
#include "isa/ptx/syntax.h"

namespace lockstep::ptx {

/// Whether the statement could tell.
bool seesRanks(const Statement& statement);

/// The top byte of the block's own addresses, as a b32.
ir::Value ownRankBits(ir::Builder& b);

/// From an address in .shared::cluster to the IR's offset.
ir::Value offsetInCluster(ir::Builder& b, ir::Value address);

/// The reverse.
ir::Value addressInCluster(ir::Builder& b, ir::Value offset);

}  // namespace lockstep::ptx
