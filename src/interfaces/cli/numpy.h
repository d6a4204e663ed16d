// NumPy's .npy format.
#pragma once

#include <string>
#include <string_view>

#include "interfaces/cli/array.h"

namespace lockstep::cli {

/// Reads versions 1 to 3, in either byte order and either memory order.
Array decodeNumpy(std::string_view file);

std::string encodeNumpy(const Array& array);

}  // namespace lockstep::cli
