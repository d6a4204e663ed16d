#pragma once

#include <string>
#include <vector>

#include "compiler/inputs.h"
#include "compiler/session.h"

namespace lockstep::compiler {

/// Links objects and libraries, which need not be on disk, with our CUDA runtime.
std::string linkProgram(Session& session, const std::vector<Input>& inputs);

}  // namespace lockstep::compiler
