// What `check` reports.
#pragma once

#include <string>

#include "lockstep/check.h"

namespace lockstep::report {

/// As a compiler's errors, with the source lines of those files that can be read.
std::string toText(const CheckReport& report);
std::string toJson(const CheckReport& report);
std::string toHtml(const CheckReport& report);
/// SARIF 2.1.0, with paths from the top of the repository that holds the current folder. A finding
/// without a line is put in the file `subject`.
std::string toSarif(const CheckReport& report, const std::string& subject = {});

}  // namespace lockstep::report
