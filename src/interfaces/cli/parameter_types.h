// Compares a lone kernel's arguments with its parameters, in the notation of
// Compiled::parameterTypes.
#pragma once

#include <string>
#include <vector>

#include "interfaces/cli/array.h"
#include "lockstep/compile.h"

namespace lockstep::cli {

/// From the compiler, or else from the kernel's C++ name or its PTX. Empty if nothing is known.
std::vector<std::string> parameterTypesOf(const std::string& symbol, const Compiled& module);

/// These fail if the kernel would misread the argument.
void requireFit(std::string_view parameter, const Scalar& scalar);
void requireFit(std::string_view parameter, const Array& array);

}  // namespace lockstep::cli
