#include "virtual_gpu/engine/cross_lane.h"

#include <algorithm>
#include <array>
#include <bit>

#include "ir/evaluate.h"
#include "support/bits.h"

namespace lockstep::engine {

void permuteTo(unsigned lanes, uint64_t active, const uint32_t* values, const uint32_t* targets,
               uint32_t* results) {
  std::array<uint32_t, 64> received{};
  forEachBit(active & lowBits(lanes),
             [&](unsigned lane) { received[targets[lane] & (lanes - 1)] = values[lane]; });
  std::copy_n(received.begin(), lanes, results);
}

void match(unsigned lanes, const uint64_t* values, uint64_t* results) {
  for (uint64_t left = lowBits(lanes); left != 0;) {
    const uint64_t value = values[std::countr_zero(left)];
    uint64_t same = 0;
    forEachBit(left, [&](unsigned lane) { same |= uint64_t{values[lane] == value} << lane; });
    forEachBit(same, [&](unsigned lane) { results[lane] = same; });
    left &= ~same;
  }
}

void reduce(const ir::Program& program, ir::Opcode fold, const uint32_t* values,
            const uint64_t* masks, uint32_t* results) {
  std::array<uint32_t, 64> folded{};
  for (unsigned lane = 0; lane < program.lanes; ++lane) {
    const uint64_t mask = masks[lane] & lowBits(program.lanes);
    if (lane > 0 && masks[lane] == masks[lane - 1]) {
      folded[lane] = folded[lane - 1];
    } else if (mask != 0) {
      folded[lane] = values[std::countr_zero(mask)];
      forEachBit(mask & (mask - 1), [&](unsigned other) {
        folded[lane] = ir::evaluate({.opcode = fold}, program.nans, folded[lane], values[other]);
      });
    }
  }
  std::copy_n(folded.begin(), program.lanes, results);
}

}  // namespace lockstep::engine
