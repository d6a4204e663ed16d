// The handlers that need no SIMD. They find their operands in the instruction's site.
#pragma once

#include "virtual_gpu/interpreter/code.h"

namespace lockstep::interpreter {

/// Any operation that neither waits nor jumps, in the whole wave, lane by lane.
const Instruction* runSlowly(const Instruction* instruction, Frame* frame);

/// A load or store in the half of the wave that `b` names.
const Instruction* accessHalfSlowly(const Instruction* instruction, Frame* frame);

const Instruction* observeBefore(const Instruction* instruction, Frame* frame);
const Instruction* observeIfTraced(const Instruction* instruction, Frame* frame);
const Instruction* observeAfter(const Instruction* instruction, Frame* frame);

const Instruction* leaveToScheduler(const Instruction* instruction, Frame* frame);

/// Ends the launch.
void reportFault(const Frame& frame, const ir::Operation& operation,
                 const engine::LaneFault& fault);

}  // namespace lockstep::interpreter
