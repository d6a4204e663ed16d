// From --arg and --push to the parameters of a shader's kernel.
#pragma once

#include <span>
#include <vector>

#include "lockstep/compile.h"
#include "lockstep/device.h"

namespace lockstep::cli {

/// Fails unless there is a buffer for each descriptor, and `push` has the right size.
std::vector<Argument> shaderArguments(const Device& device, const ShaderInterface& shader,
                                      std::span<const Buffer> buffers, std::vector<std::byte> push);

}  // namespace lockstep::cli
