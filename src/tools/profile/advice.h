#pragma once

#include "tools/profile/cost_model.h"

namespace lockstep::profile {

/// What the counts of a kernel suggest, the weightiest first. `missingLanes` are the slots in
/// vector instructions for which its blocks had no threads.
std::vector<Advice> advise(const ProfiledKernel& kernel, const CostModel& costs,
                           double missingLanes);

}  // namespace lockstep::profile
