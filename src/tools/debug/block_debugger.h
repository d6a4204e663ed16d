// Turns the events of one runner into moments. A checker, if there is one, gets its own too.
#pragma once

#include "tools/debug/timeline.h"

namespace lockstep::debug {

/// Takes a record of the checker, for the block that this thread is running, if any.
void catchFinding(const std::string& record);

std::unique_ptr<engine::BlockObserver> makeBlockDebugger(
    Timeline& timeline, KernelMap& map, const engine::Launch& launch,
    const engine::BlockState& block, std::unique_ptr<engine::BlockObserver> checker);

}  // namespace lockstep::debug
