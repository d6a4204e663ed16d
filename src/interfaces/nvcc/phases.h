#pragma once

#include "interfaces/nvcc/invocation.h"

namespace lockstep::nvcc {

/// Builds as far as the invocation says. Returns the exit status, or throws.
int perform(const Invocation& invocation);

}  // namespace lockstep::nvcc
