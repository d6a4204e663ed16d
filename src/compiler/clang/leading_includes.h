#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace lockstep::compiler {

/// The headers of the standard and CUDA libraries that a source includes before it does anything
/// else. They have include guards, so reading them ahead of the source does not change its meaning.
std::vector<std::string> leadingLibraryHeaders(std::string_view source);

}  // namespace lockstep::compiler
