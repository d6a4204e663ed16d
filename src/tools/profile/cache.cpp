#include "tools/profile/cache.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "support/error.h"

namespace lockstep::profile {

Cache::Cache(const CacheFacts& facts, uint32_t processors)
    : ways_(facts.ways),
      sets_(facts.bytes / facts.lineBytes / facts.ways),
      sharedBy_(facts.sharedBy),
      allSets_(sets_ * divideRoundingUp(processors, sharedBy_)),
      inverseOfSets_(divideRoundingUp(uint64_t{1} << 63, sets_)),
      bytesToNextUnit_(sharedBy_ == 1 ? sets_ * ways_ * sizeof(uint32_t) : 0),
      sectored_(facts.sectored),
      memory_(size_t{allSets_} * ways_ * sizeof(uint32_t)) {
  if (ways_ != 4 && ways_ != 8 && ways_ != 16) fail("a cache cannot have {} ways", ways_);
}

/// Without branches, since hits and misses follow no pattern that the host could learn.
template <int kWays>
[[gnu::always_inline]] inline uint32_t Cache::renew(uint32_t* set, uint32_t tag, uint32_t state) {
  using Entries = Vector<uint32_t, kWays>;
  Entries entries;
  std::memcpy(&entries, set, sizeof entries);
  const uint32_t hit = trueBits(entries >> kTagShift == tag);
  const uint32_t way = std::countr_zero(hit | 1U << (kWays - 1));
  const uint32_t old = set[way] & (hit != 0 ? (1U << kTagShift) - 1 : 0);
  Entries older;
  Entries ways;
#pragma unroll
  for (int index = 0; index < kWays; ++index) {
    older[index] = index == 0 ? tag << kTagShift | old | state : entries[index - 1];
    ways[index] = index;
  }
  entries = ways <= way ? older : entries;
  std::memcpy(set, &entries, sizeof entries);
  return old;
}

uint32_t Cache::touchWithHint(uint32_t* set, uint32_t tag, uint32_t state, Policy policy) const {
  uint32_t* const last = set + ways_ - 1;
  uint32_t* entry =
      std::find_if(set, last, [&](uint32_t each) { return each == 0 || each >> kTagShift == tag; });
  if (*entry >> kTagShift != tag) {
    if (policy == Policy::Stream) *entry = tag << kTagShift | state;
    return 0;
  }
  const uint32_t old = *entry & lowBits(kTagShift);
  *entry |= state;
  if (policy == Policy::HitEvict || policy == Policy::MissEvict) {
    *std::shift_left(entry, last + 1, 1) = 0;
  }
  return policy == Policy::MissEvict ? 0 : old;
}

/// Consecutive lines go to consecutive sets, but each round of the sets starts at another one, so
/// that a stride of a power of two does not crowd a few of them.
[[gnu::always_inline]] inline uint32_t Cache::touch(uint32_t unit, uint32_t line, uint32_t state,
                                                    Policy policy) {
  constexpr uint32_t kGoldenRatio = 0x9e3779b9;
  const auto round = static_cast<uint32_t>(__uint128_t{line} * inverseOfSets_ >> 63);
  uint32_t index = line - round * sets_ + (uint64_t{round * kGoldenRatio} * sets_ >> 32);
  index = std::min(index, index - sets_) + unit * sets_;
  uint32_t* set = entries() + size_t{index} * ways_;
  // The host's cache misses are most of the cost. The next wave is likely to want the next lines,
  // and the next block those after them, in the next processor.
  const auto ahead = reinterpret_cast<uintptr_t>(set) + 8 * ways_ * sizeof(uint32_t);
  __builtin_prefetch(reinterpret_cast<const void*>(ahead));
  __builtin_prefetch(reinterpret_cast<const void*>(ahead + bytesToNextUnit_));
  if (set[0] == 0) noteUsed(index);
  const uint32_t tag = (round & lowBits(31 - kTagShift)) + 1;
  if (policy != Policy::Keep) return touchWithHint(set, tag, state, policy);
  return ways_ == 16  ? renew<16>(set, tag, state)
         : ways_ == 8 ? renew<8>(set, tag, state)
                      : renew<4>(set, tag, state);
}

LOCKSTEP_EACH_SIMD_LEVEL std::span<Line> Cache::read(uint32_t unit, std::span<Line> lines,
                                                     Policy policy, CacheCounts& counts) {
  const uint32_t alsoFetched = sectored_ ? 0 : kAllSectors;
  size_t missed = 0;
  uint32_t wantedSectors = 0;
  uint32_t missingSectors = 0;
  for (const Line line : lines) {
    const uint32_t valid = touch(unit, line.number, line.sectors | alsoFetched, policy);
    const uint32_t missing = (line.sectors | alsoFetched) & ~valid;
    wantedSectors += std::popcount(line.sectors);
    missingSectors += std::popcount(missing);
    lines[missed] = {line.number, missing};
    missed += missing != 0 ? 1 : 0;
  }
  counts.accesses += sectored_ ? wantedSectors : lines.size();
  counts.hits += sectored_ ? wantedSectors - missingSectors : lines.size() - missed;
  return lines.first(missed);
}

LOCKSTEP_EACH_SIMD_LEVEL std::span<Line> Cache::write(uint32_t unit, std::span<Line> lines,
                                                      Policy policy) {
  size_t passed = 0;
  for (const Line line : lines) {
    const uint32_t state = line.sectors << kDirtyShift | line.sectors;
    const uint32_t clean = line.sectors & ~(touch(unit, line.number, state, policy) >> kDirtyShift);
    lines[passed] = {line.number, clean};
    passed += clean != 0 ? 1 : 0;
  }
  return lines.first(passed);
}

void Cache::noteUsed(uint32_t set) {
  if (usedSets_.size() < allSets_) usedSets_.push_back(set);
}

void Cache::clear() {
  if (usedSets_.size() == allSets_) {
    std::fill_n(entries(), size_t{allSets_} * ways_, 0);
  } else {
    for (const size_t set : usedSets_) std::fill_n(entries() + set * ways_, ways_, 0);
  }
  usedSets_.clear();
}

}  // namespace lockstep::profile
