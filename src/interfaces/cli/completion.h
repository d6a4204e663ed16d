#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>

namespace lockstep::cli {

/// What the last of `words`, those after "lockstep", may become: one on each line. Given nothing,
/// the shells' scripts offer files.
std::string complete(std::span<const std::string> words,
                     const std::map<std::string_view, unsigned>& optionGroupsByCommand);

}  // namespace lockstep::cli
