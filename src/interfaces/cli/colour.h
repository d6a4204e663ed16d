#pragma once

#include <string>
#include <string_view>

namespace lockstep::cli {

/// Whether standard error is a terminal, and neither NO_COLOR nor TERM objects.
bool wantsColour();

/// Colours the "error:", "warning:" or "note:" of each line that is a diagnostic, as clang does.
std::string colourSeverities(std::string_view text);

}  // namespace lockstep::cli
