#pragma once

#include "virtual_gpu/engine/units/request.h"

namespace lockstep::engine {

/// Lanes are accessed in groups of this many.
constexpr unsigned kLaneGroup = 16;

/// `lanes` words of one column, at an address of tensor memory.
std::byte* useColumn(const Request& request, BlockState& block, uint32_t address, unsigned lanes,
                     Request::Use use);

/// The `index`th of the `blocks` that work together with the request's.
inline BlockState& blockInGroup(const Request& request, unsigned blocks, unsigned index) {
  return request.blockOfRank((request.block.rank & -blocks) + index);
}

constexpr uint32_t atLane(unsigned lane) { return lane << 16; }

}  // namespace lockstep::engine
