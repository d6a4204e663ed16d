// The user's source lines, and the small pieces of wording that reports share.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "lockstep/error.h"

namespace lockstep::report {

/// Reads each file once.
class SourceText {
 public:
  /// Empty if the file cannot be read, or is not text.
  const std::vector<std::string>& lines(const std::string& file);

  /// Empty if there is no such line.
  std::string_view line(const SourceLocation& place);

 private:
  std::map<std::string, std::vector<std::string>> files_;
};

/// With spaces for control characters, which could act on a terminal.
std::string printable(std::string text);

/// Cut to `width` bytes, between characters, with "..." at the end if need be.
std::string shortened(std::string_view text, size_t width);

/// As in "main.cu:14".
std::string shortPlace(const SourceLocation& place);

/// As in "4,096".
std::string withCommas(uint64_t number);

/// As in "1 wave" or "2 waves". The plural is the noun with an s, unless it is given.
std::string counted(uint64_t number, std::string_view noun, std::string_view plural = {});

}  // namespace lockstep::report
