// The self-contained web page of `inspect` and `profile`. It holds their JSON reports, which the
// scripts in the folder `page` draw.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>

#include "lockstep/inspect.h"
#include "lockstep/profile.h"

namespace lockstep::report {

std::string toHtml(const Inspection& inspection);

/// `inspections` has an entry for each of the profile's kernels, with that kernel alone.
std::string toHtml(const Profile& profile, std::string_view profileJson,
                   std::span<const std::optional<Inspection>> inspections);

/// By file and line, the source text that a page shows.
using Excerpts = std::map<std::string, std::map<unsigned, std::string>>;

std::string toJson(const Excerpts& excerpts);

}  // namespace lockstep::report
