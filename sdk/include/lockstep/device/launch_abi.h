// What a kernel passes to __lockstep_submit, which the virtual GPU supplies.
#pragma once

namespace __lockstep {

struct Submission {
  enum Kind : unsigned { kLaunch, kCopy, kFill, kPeekError, kTakeError, kGetDevice };

  Kind kind;
  unsigned sharedBytes = 0;
  unsigned grid[3] = {}, block[3] = {};
  unsigned long long stream = 0;
  /// A kernel and its parameters, the two ends of a copy, or the start of a fill and its value.
  unsigned long long target = 0, source = 0;
  unsigned long long bytes = 0;
};

constexpr unsigned long long kTailLaunchStream = 3;

}  // namespace __lockstep
