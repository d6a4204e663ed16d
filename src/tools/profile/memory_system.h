// The way from a processor through a GPU's caches to its DRAM.
#pragma once

#include <optional>

#include "ir/facts.h"
#include "tools/profile/cache.h"

namespace lockstep::profile {

class MemorySystem {
 public:
  /// A processor's cache at each level.
  using Route = std::array<uint32_t, kCacheLevels>;

  explicit MemorySystem(const Hardware& gpu);

  /// Blocks go to the processors in turn.
  Route routeOf(uint64_t block) const;

  /// These use up `lines`.
  void load(const Route& route, std::span<Line> lines, ir::CacheHints hints,
            MemoryEstimates& counts) {
    readFrom(firstLevel_, route, lines, hints, counts);
  }
  void store(const Route& route, std::span<Line> lines, ir::CacheHints hints,
             MemoryEstimates& counts);
  void storeLocal(const Route& route, std::span<Line> lines, ir::CacheHints hints,
                  MemoryEstimates& counts);
  void update(const Route& route, std::span<Line> lines, ir::CacheHints hints,
              MemoryEstimates& counts);

  /// Reads through the instruction or the scalar cache, whose lines are half as long.
  void loadHalfLine(CacheLevel level, const Route& route, uint32_t halfLine, ir::CacheHints hints,
                    MemoryEstimates& counts);

  void clear();

 private:
  void readFrom(CacheLevel first, const Route& route, std::span<Line> lines, ir::CacheHints hints,
                MemoryEstimates& counts);
  Cache::Policy policyAt(unsigned level, ir::CacheHints hints) const;

  uint32_t processors_;
  std::array<std::optional<Cache>, kCacheLevels> caches_;
  CacheLevel firstLevel_;
  CacheLevel lastLevel_;
  std::vector<Line> copy_;
};

}  // namespace lockstep::profile
