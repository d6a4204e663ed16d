#pragma once

#include <array>
#include <vector>

#include "report/findings.h"

namespace lockstep::check {

/// Where a thread of the program was when it called the API.
class HostStack {
 public:
  static HostStack capture();

  /// Without the frames of our own libraries.
  std::vector<report::HostFrame> frames() const;

 private:
  std::array<void*, 24> returnAddresses_{};
  int depth_ = 0;
};

}  // namespace lockstep::check
