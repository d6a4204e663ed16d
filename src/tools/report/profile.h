#pragma once

#include <string>

#include "lockstep/profile.h"

namespace lockstep::report {

/// At most 24 lines of 100 columns: the costliest kernels, the counts of the first, and advice.
std::string toText(const Profile& profile);

/// Every kernel's counts, with a row for each source line that ran.
std::string toTextByLine(const Profile& profile);

std::string toJson(const Profile& profile);

}  // namespace lockstep::report
