// hipcc's command line, which is clang's.
#pragma once

#include "interfaces/nvcc/invocation.h"

namespace lockstep::hipcc {

nvcc::Invocation parseInvocation(std::span<const std::string> words,
                                 std::string_view usualTarget = "");

}  // namespace lockstep::hipcc
