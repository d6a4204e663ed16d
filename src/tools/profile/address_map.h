// Host addresses differ from run to run, so the caches see others: a launch's allocations lie one
// after another, in the order in which it first touches them.
#pragma once

#include <unordered_map>
#include <utility>

#include "tools/profile/cache.h"
#include "virtual_gpu/engine/launch.h"

namespace lockstep::profile {

class AddressMap {
 public:
  /// An allocation, in lines. An empty one stands for memory that does not exist.
  struct Region {
    uint64_t firstLine = 0;
    uint64_t lines = 0;
    uint32_t modelLine = 0;
    uint64_t distance = 0;  ///< As engine::Range has it.

    bool contains(uint64_t line) const { return line - firstLine < lines; }
    uint32_t translate(uint64_t line) const { return line - firstLine + modelLine; }
  };

  explicit AddressMap(const engine::MemoryMap& memory) : memory_(memory) {}

  /// Room for what has no host address; gives its first line.
  uint32_t reserve(uint64_t lines) { return std::exchange(nextLine_, nextLine_ + lines); }

  Region regionAt(uint64_t address) {
    const engine::Range range = memory_.find(address);
    if (range.size == 0) return {};
    Region& region = regions_[range.begin];
    const uint64_t firstLine = range.begin / kLineBytes;
    const uint64_t lines = divideRoundingUp(range.begin + range.size, kLineBytes) - firstLine;
    if (region.lines != lines) region = {firstLine, lines, reserve(lines)};
    region.distance = range.distance;
    return region;
  }

 private:
  const engine::MemoryMap& memory_;
  std::unordered_map<uint64_t, Region> regions_;
  uint32_t nextLine_ = 0;
};

}  // namespace lockstep::profile
