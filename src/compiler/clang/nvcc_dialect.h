// nvcc takes a few things that clang refuses and has no option for. A source is compiled as it is;
// only if clang then complains of one of them does it get an edited copy, with the same lines.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace lockstep::compiler {

/// clang's warning that it sees a host and a device function where nvcc sees one function.
constexpr std::string_view kOverloadWarning = "nvcc-compat";

/// Edited sources, by the names that clang gives them.
using EditedSources = std::map<std::string, std::string>;

/// Makes the edits that `diagnostics` call for. False if there are none.
bool editForClang(std::string_view diagnostics, EditedSources& sources,
                  const std::function<std::string(const std::string&)>& readSource);

}  // namespace lockstep::compiler
