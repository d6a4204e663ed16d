#pragma once

#include "interfaces/cli/arguments.h"
#include "tools/check/records/collect.h"

namespace lockstep::cli {

/// Runs the subject unseen with each seed of --schedules, and adds what is new. False if it was
/// interrupted.
bool trySchedules(Arguments arguments, check::Collector& findings);

}  // namespace lockstep::cli
