// The host's side of what ROCm's device library calls a hostcall, by which hipcc's code prints.
#pragma once

#include "ir/module.h"

namespace lockstep::amdgpu {

/// `storage` holds the zeroed memory that kernels find at `address`.
std::unique_ptr<ir::HostCalls> makeHostCalls(uint64_t address, std::byte* storage);

}  // namespace lockstep::amdgpu
