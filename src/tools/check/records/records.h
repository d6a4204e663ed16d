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
};

/// The line by which a process says that it has come to run a kernel.
constexpr std::string_view kKernelRan = "a kernel ran";

/// One line of text.
std::string toLine(const FindingRecord& record);
FindingRecord parseFindingRecord(std::string_view line);

/// Looks up the lines of host code, whose files must still exist, and makes one finding of all
/// those of one kind at the same lines.
CheckReport collectFindings(std::span<const std::string> lines, bool withLeaks);

}  // namespace lockstep::check
