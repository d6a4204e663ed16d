#pragma once

#include "isa/ptx/instruction.h"

namespace lockstep::ptx {

constexpr std::string_view kCountsBytes = "mbarrier::complete_tx::bytes";

/// cp.async.mbarrier.arrive
void arriveAfterCopies(Instruction& in, Builder& b);

/// For st.async and red.async, whose third operand, if any, is a barrier that counts the bytes.
void countBytes(Instruction& in, Builder& b, ir::Space space, unsigned bytes);

}  // namespace lockstep::ptx
