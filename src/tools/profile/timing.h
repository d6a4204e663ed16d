// How long launches would take. It needs only what a JSON report holds, so that an old report can
// be judged by the same model as a new run.
#pragma once

#include "lockstep/profile.h"

namespace lockstep::profile {

/// Sets the time and the achieved rate of each launch and kernel.
void estimateTimes(Profile& profile);

}  // namespace lockstep::profile
