// The cross-lane operations that host SIMD has no instruction for. Rows hold one element per lane.
#pragma once

#include <cstdint>

#include "ir/program.h"

namespace lockstep::engine {

void permuteTo(unsigned lanes, uint64_t active, const uint32_t* values, const uint32_t* targets,
               uint32_t* results);

void match(unsigned lanes, const uint64_t* values, uint64_t* results);

void reduce(const ir::Program& program, ir::Opcode fold, const uint32_t* values,
            const uint64_t* masks, uint32_t* results);

}  // namespace lockstep::engine
