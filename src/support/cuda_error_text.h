#pragma once

#include <string>
#include <string_view>

namespace lockstep {

/// A phrase for an error code of the driver or runtime API, which number theirs alike. A rare code
/// gets the words of its `name`.
std::string describeCudaError(int code, std::string_view name);

}  // namespace lockstep
