// Learning which line of a script has called the API.
#pragma once

#include "virtual_gpu/engine/caller.h"

namespace lockstep::driver {

void findCallersWith(SourceLocation (*find)());

/// Line 0 if no script has called. This may wait for an interpreter's lock, so hold no other.
SourceLocation findCaller();

/// Only a tool keeps the places of allocations, so without one this is line 0.
SourceLocation findCallerForTool();

}  // namespace lockstep::driver
