#pragma once

#include <string>

#include "lockstep/profile.h"

namespace lockstep::report {

/// At most 24 lines of 100 columns: the costliest kernels, the counts of the first, and advice.
std::string toText(const Profile& profile);

/// Every kernel's counts, with a row for each source line that ran.
std::string toTextByLine(const Profile& profile);

/// `comparison` is JSON, or empty.
std::string toJson(const Profile& profile, const std::string& comparison = {});

/// A report's launches, kernels and lines, with their counts. Fails if it is no profile.
Profile parseProfile(std::string_view json);

}  // namespace lockstep::report
