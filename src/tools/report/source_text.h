#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/error.h"

namespace lockstep::report {

/// The user's source lines. Each file is read once.
class SourceText {
 public:
  /// Empty if the file cannot be read, or is not text.
  const std::vector<std::string>& lines(const std::string& file);

  /// Empty if there is no such line.
  std::string_view line(const SourceLocation& place);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

}  // namespace lockstep::report
