// How findings travel from a checked process.
#pragma once

#include <span>

#include "lockstep/check.h"

namespace lockstep::check {

/// A return address in host code.
struct HostFrame {
  std::string object;
  uint64_t offset = 0;
};

struct FindingRecord {
  Finding finding;
  /// This many of the first locations tell it from other findings; the rest add to the picture.
  size_t identifyingPlaces = 1;
  /// By location: the stack of a place in host code, innermost first.
  std::vector<std::vector<HostFrame>> stacks;
  /// It is no bug, and only the message counts.
  bool isNote = false;
  /// If it is not empty, a later kErrorRead line with this name withdraws the finding.
  std::string unreadError = {};
};

/// The line by which a process says that it has come to run a kernel.
constexpr std::string_view kKernelRan = "a kernel ran";

/// These two start a line. The rest is a name from the settings, or of an error.
constexpr std::string_view kKernelChosen = "chosen: ";
constexpr std::string_view kErrorRead = "read: ";

/// One line of text.
std::string toLine(const FindingRecord& record);
FindingRecord parseFindingRecord(std::string_view line);

}  // namespace lockstep::check
