#pragma once

#include <string>

#include "tools/profile/collect.h"

namespace lockstep::cli {

/// The web page of a profile, whose JSON report is `json`.
std::string pageOf(const profile::Collected& run, std::string_view json);

}  // namespace lockstep::cli
