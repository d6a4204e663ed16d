// One entry point for each reader of untrusted bytes. scripts/fuzz.py drives them.
#pragma once

#include <string_view>

namespace lockstep::fuzz {

/// Returns if the reader accepts the input or refuses it with an Error. Anything else is a bug.
using Target = void (*)(std::string_view input);

/// Fails, listing the names, if there is no such target.
Target findTarget(std::string_view name);

}  // namespace lockstep::fuzz
