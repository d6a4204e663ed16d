// The rows of text that both terminal reports of a profile are made of. A ~ marks an estimate.
#pragma once

#include <string>
#include <vector>

#include "lockstep/profile.h"

namespace lockstep::report {

constexpr size_t kProfileColumns = 100;

/// As in "13%". Only none is "0%", and only all "100%".
std::string percentOf(double part, double whole);

/// As in "1.25 ms".
std::string durationOf(double microseconds);

/// Of the bytes in the sectors of global loads and stores; "-" if there are none.
std::string shareOfBytesUsed(const Counters& counters);
uint64_t bankConflictsOf(const Counters& counters);

std::string placeOf(const ProfiledLine& line);

std::string headlineOf(const Profile& profile);

/// A title, and a row for each kind of work that the kernel did.
std::vector<std::string> countRows(const Profile& profile, uint32_t kernel);

std::string floatEventRow(const ProfiledKernel& kernel, const FloatEvent& event);

/// One line or two. `share` is the cost that it could save.
std::string adviceRow(const ProfiledKernel& kernel, const Advice& advice, double share);

constexpr const char* kAdviceHeading = "~saves  advice";

/// With each line cut to the width, and nothing that could act on a terminal.
std::string fitted(std::string_view row);

}  // namespace lockstep::report
