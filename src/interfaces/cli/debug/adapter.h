#pragma once

#include "interfaces/cli/arguments.h"

namespace lockstep::cli {

/// Serves an editor through the Debug Adapter Protocol, until it disconnects.
int runAdapter(const Arguments& arguments);

}  // namespace lockstep::cli
