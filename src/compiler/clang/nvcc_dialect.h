// nvcc takes a few things that clang refuses and has no option for. A source is compiled as it is.
// Only if clang complains of one of them does its plugin propose edited copies, with the same
// lines.
#pragma once

#include <string_view>

namespace lockstep::compiler {

/// clang's warning that it sees a host and a device function where nvcc sees one function.
constexpr std::string_view kOverloadWarning = "nvcc-compat";

/// Its argument is the file for its proposal: a name, a text and so on, each ended by a zero byte.
constexpr std::string_view kDialectPlugin = "nvcc";

// In place of a file's name. The last two have no text, and say what else clang has met.
constexpr std::string_view kPipedSource = "<stdin>";
constexpr std::string_view kMetOverload = "<overload>";
constexpr std::string_view kMetRedefinition = "<redefinition>";

}  // namespace lockstep::compiler
