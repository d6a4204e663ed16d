// How units scatter 16-byte chunks of shared memory over its banks.
#pragma once

#include <cstdint>

namespace lockstep::engine {

/// Some bits of an offset are flipped by those that count its 128-byte line.
struct Swizzle {
  uint32_t span = 16;  ///< Bytes stay within so many.
  uint32_t atom = 16;  ///< So many stay together.
  uint32_t firstLine = 0;

  uint32_t operator()(uint32_t offset) const {
    return offset ^ (((offset >> 7) - firstLine) * atom & (span - 1));
  }
};

}  // namespace lockstep::engine
