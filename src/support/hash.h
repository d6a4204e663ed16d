#pragma once

#include <string>
#include <string_view>

namespace lockstep {

/// A 128-bit hash as 32 hexadecimal digits. It guards against accidents, not against attackers.
std::string hashOf(std::string_view bytes);

}  // namespace lockstep
