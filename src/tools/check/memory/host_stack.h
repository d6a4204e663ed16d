#pragma once

#include <array>
#include <vector>

#include "lockstep/error.h"
#include "tools/check/records/records.h"

namespace lockstep::check {

/// Where a thread of the program was when it called the API.
class HostStack {
 public:
  static HostStack capture();

  /// Without the frames of our own libraries.
  std::vector<HostFrame> frames() const;

  /// Has a line if a script made the call. There are then no frames.
  FindingPlace place(std::string role = {}) const {
    return {.file = script_.file, .line = script_.line, .role = std::move(role)};
  }

 private:
  SourceLocation script_;
  std::array<void*, 24> returnAddresses_{};
  int depth_ = 0;
};

}  // namespace lockstep::check
