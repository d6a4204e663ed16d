#pragma once

#include "interfaces/cli/arguments.h"

namespace lockstep::cli {

/// Takes the commands of -ex and --command, and then those of standard input. Gives the exit
/// status.
int runPrompt(const Arguments& arguments);

}  // namespace lockstep::cli
