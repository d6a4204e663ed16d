#pragma once

#include <array>
#include <vector>

#include "lockstep/error.h"
#include "tools/check/records/records.h"

namespace lockstep::check {

/// Where a thread of the program was when it called the API.
class HostStack {
 public:
  HostStack() = default;
  explicit HostStack(SourceLocation script) : script_(std::move(script)) {}

  static HostStack capture();
  /// In a signal handler, from the instruction that it has interrupted.
  static HostStack captureFrom(const void* instruction);

  /// Adds its place to a finding.
  void addTo(FindingRecord& record, std::string role, bool evenIfUnknown = false) const;

  /// Whether the program's code can be seen to ignore the result of the API call.
  bool dropsResult() const;

  uint64_t hash() const;

 private:
  /// Without the frames of our own libraries.
  std::vector<HostFrame> frames() const;

  SourceLocation script_;  ///< Has a line if a script made the call. There are then no frames.
  std::array<void*, 24> returnAddresses_{};
  int depth_ = 0;
};

}  // namespace lockstep::check
