// The generations give one instruction several names. The tables here know it by RDNA3's.
#pragma once

#include <string>

#include "isa/amdgpu/decode/fields.h"

namespace lockstep::amdgpu {

/// `name` is LLVM's, without _e32, _e64, _dpp or _sdwa.
std::string commonName(Generation generation, std::string name);

}  // namespace lockstep::amdgpu
