// The one cache model: set-associative, least recently used, with lines of four sectors.
#pragma once

#include <span>
#include <vector>

#include "lockstep/profile.h"
#include "support/zeroed_memory.h"
#include "target/hardware.h"
#include "tools/profile/simd.h"

namespace lockstep::profile {

constexpr uint32_t kLineBytes = 128;
constexpr uint32_t kSectorBytes = 32;
constexpr uint32_t kAllSectors = 0xf;

struct Line {
  uint32_t number = 0;
  uint32_t sectors = kAllSectors;  ///< One bit each.
};

/// All the caches of one level.
class Cache {
 public:
  enum class Policy : uint8_t {
    Keep,
    Stream,      ///< A new line is the first to go, and a hit does not renew it.
    HitEvict,    ///< A hit removes the line, and a miss brings none.
    MissEvict,   ///< It always misses, and removes the line.
    NoAllocate,  ///< A miss brings no line.
  };

  /// It may have 4, 8 or 16 ways.
  Cache(const CacheFacts& facts, uint32_t processors);

  /// The one that a processor uses.
  uint32_t unitOf(uint32_t processor) const { return processor / sharedBy_; }

  /// Moves what the next level must supply to the front of `lines`, and gives that part.
  LOCKSTEP_EACH_SIMD_LEVEL std::span<Line> read(uint32_t unit, std::span<Line> lines, Policy policy,
                                                CacheCounts& counts);

  /// Likewise gives the sectors that were clean or absent. Each will be written back once.
  LOCKSTEP_EACH_SIMD_LEVEL std::span<Line> write(uint32_t unit, std::span<Line> lines,
                                                 Policy policy);

  /// Takes time in proportion to what was used.
  void clear();

 private:
  // A set is its entries from the latest used to the earliest. An entry is a tag, four bits for the
  // dirty sectors and four for the valid ones; an empty one is 0.
  static constexpr unsigned kDirtyShift = 4;
  static constexpr unsigned kTagShift = 8;

  uint32_t* entries() const { return reinterpret_cast<uint32_t*>(memory_.data()); }

  /// These add `state` to the line's entry, and give the state that it had.
  uint32_t touch(uint32_t unit, uint32_t line, uint32_t state, Policy policy);
  template <int kWays>
  static uint32_t renew(uint32_t* set, uint32_t tag, uint32_t state);
  uint32_t touchWithHint(uint32_t* set, uint32_t tag, uint32_t state, Policy policy) const;
  void noteUsed(uint32_t set);

  uint32_t ways_;
  uint32_t sets_;
  uint32_t sharedBy_;
  uint32_t allSets_;
  uint64_t inverseOfSets_;
  uint32_t bytesToNextUnit_;  ///< 0 if the next processor mostly uses the same one.
  bool sectored_;
  ZeroedMemory memory_;
  std::vector<uint32_t> usedSets_;
};

}  // namespace lockstep::profile
