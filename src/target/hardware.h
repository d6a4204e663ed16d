// The caches and peak rates of one typical GPU for each target.
#pragma once

#include <cstdint>
#include <string_view>

#include "target/target.h"

namespace lockstep {

struct CacheFacts {
  uint32_t bytes = 0;  ///< 0 if the GPU has no such level.
  uint32_t lineBytes = 128;
  uint32_t ways = 16;
  uint32_t sharedBy = 1;  ///< The processors that use one such cache.
  bool sectored = false;  ///< A miss fetches only the 32-byte sectors that were asked for.
};

struct Caches {
  CacheFacts instruction;
  CacheFacts scalar;
  CacheFacts l0;
  CacheFacts l1;
  CacheFacts l2;
  CacheFacts infinity;
};

struct Gigaflops {
  double halves = 0;
  double singles = 0;
  double doubles = 0;
  double matrices = 0;  ///< Dense products of halves, summed in single precision.
};

struct Hardware {
  std::string_view name;
  uint32_t processors = 1;  ///< SMs or CUs.
  Gigaflops gigaflops;
  double gigabytesPerSecond = 0;
  Caches caches;
  double gigahertz = 0;
  /// What a processor can start in a cycle, in instructions of 32 lanes.
  unsigned issueWidth = 4;
};

/// A target without a GPU of its own in the table gets that of the nearest earlier one.
const Hardware& typicalHardware(const Target& target);

}  // namespace lockstep
