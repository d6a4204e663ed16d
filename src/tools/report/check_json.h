#pragma once

#include "lockstep/check.h"
#include "tools/report/json.h"

namespace lockstep::report {

Json describe(const Finding& finding);

}  // namespace lockstep::report
