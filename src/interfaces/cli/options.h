#pragma once

#include <span>
#include <string>
#include <string_view>

#include "interfaces/cli/arguments.h"

namespace lockstep::cli {

struct Option {
  OptionGroup group;
  std::string_view name;
  /// What --help calls the value; empty for an option without one. A value follows as the next word
  /// or after "=", and that of a one-letter option may also be joined to it.
  std::string_view value;
  /// Empty for the spellings of other compilers, which --help leaves out.
  std::string_view help;
  void (*apply)(Arguments&, const std::string& value);
};

std::span<const Option> allOptions();

}  // namespace lockstep::cli
