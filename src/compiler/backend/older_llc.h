#pragma once

#include <string>
#include <string_view>

namespace lockstep::compiler {

/// Rewrites text that our LLVM printed so that the llc of `version` can read it.
std::string textForLlc(std::string_view text, unsigned version);

}  // namespace lockstep::compiler
