// What `check` reports.
#pragma once

#include <string>

#include "lockstep/check.h"

namespace lockstep::report {

/// As a compiler's errors, with the source lines of those files that can be read.
std::string toText(const CheckReport& report);
std::string toJson(const CheckReport& report);
std::string toHtml(const CheckReport& report);

}  // namespace lockstep::report
