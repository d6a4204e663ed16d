#pragma once

#include <string_view>

namespace lockstep::device {

/// Where a context's words go: by default, to the program's standard streams. Any thread calls it.
class Console {
 public:
  virtual ~Console() = default;

  /// What kernels have printed.
  virtual void print(std::string_view text);
  virtual void warn(std::string_view message);

  /// Why a launch did not finish. `failedAssertions` are whole lines, or empty.
  virtual void reportFailure(std::string_view message, std::string_view failedAssertions);
};

}  // namespace lockstep::device
