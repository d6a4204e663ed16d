// The line of a script that has called the API. A native stack would only show its interpreter.
#pragma once

#include <utility>

#include "lockstep/error.h"

namespace lockstep::engine {

/// While one exists, what this thread does to the device is done for `place`, if that has a line.
class CallerScope {
 public:
  explicit CallerScope(SourceLocation place)
      : place_(std::move(place)), outer_(std::exchange(innermost(), &place_)) {}
  ~CallerScope() { innermost() = outer_; }
  CallerScope(const CallerScope&) = delete;
  CallerScope& operator=(const CallerScope&) = delete;

  static SourceLocation current() {
    return innermost() != nullptr ? *innermost() : SourceLocation{};
  }

 private:
  static const SourceLocation*& innermost() {
    thread_local const SourceLocation* place = nullptr;
    return place;
  }

  SourceLocation place_;
  const SourceLocation* outer_;
};

}  // namespace lockstep::engine
