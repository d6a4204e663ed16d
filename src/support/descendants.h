#pragma once

#include <sys/types.h>

#include <span>
#include <vector>

namespace lockstep {

/// The living children of this process, their children, and so on; but not `except` and theirs.
std::vector<pid_t> listDescendants(std::span<const pid_t> except = {});

}  // namespace lockstep
