#pragma once

#include <span>
#include <string>
#include <string_view>

#include "interfaces/nvcc/invocation.h"

namespace lockstep::nvcc {

/// A value follows as the next word or after "=", and that of a one-letter option may also be
/// joined to it. The items of a list are separated by commas.
enum class Takes { Nothing, Word, List };

struct Option {
  /// Its spellings, separated by spaces, the shortest first.
  std::string_view names;
  Takes takes;
  void (*apply)(Invocation&, const std::string& value);
};

std::span<const Option> allOptions();

/// For an option that nvcc does not have. Fails unless it looks like one of a host compiler's.
void forwardToHost(Invocation& invocation, const std::string& option);

}  // namespace lockstep::nvcc
