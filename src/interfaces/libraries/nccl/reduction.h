#pragma once

#include <nccl.h>

#include <span>

namespace lockstep::libraries::nccl {

/// Fails unless it is a type.
size_t bytesOf(ncclDataType_t type);

/// Combines `count` elements of each input, in the order of the inputs.
void reduce(ncclDataType_t type, ncclRedOp_t op, std::span<const std::byte* const> inputs,
            size_t count, std::byte* to);

}  // namespace lockstep::libraries::nccl
