// NVIDIA's containers of device code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "isa/images/image.h"

namespace lockstep::isa {

constexpr std::string_view kFatBinaryMagic = "\x50\xed\x55\xba";

size_t fatBinarySize(const void* image);

/// The PTX, if there is any, that `target` would run.
Code codeInFatBinary(std::string_view image, const Target* target);

/// ptxas keeps the PTX in a cubin that has line information.
std::vector<std::string> ptxInCubin(std::string_view image);

}  // namespace lockstep::isa
