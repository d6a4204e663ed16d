#include "tools/profile/memory_system.h"

namespace lockstep::profile {
namespace {

using Policy = Cache::Policy;

uint64_t bytesOf(std::span<const Line> lines) {
  constexpr uint64_t kBitCounts = 0x4332322132212110;
  uint64_t sectors = 0;
  for (const Line line : lines) sectors += kBitCounts >> 4 * line.sectors & 0xf;
  return sectors * kSectorBytes;
}

}  // namespace

MemorySystem::MemorySystem(const Hardware& gpu)
    : processors_(gpu.processors),
      firstLevel_(gpu.caches.l0.bytes != 0 ? kL0Cache : kL1Cache),
      lastLevel_(gpu.caches.infinity.bytes != 0 ? kInfinityCache : kL2Cache) {
  const Caches& all = gpu.caches;
  const std::array<CacheFacts, kCacheLevels> byLevel{all.instruction, all.scalar, all.l0,
                                                     all.l1,          all.l2,     all.infinity};
  for (unsigned level = 0; level < kCacheLevels; ++level) {
    if (byLevel[level].bytes != 0) caches_[level].emplace(byLevel[level], gpu.processors);
  }
}

MemorySystem::Route MemorySystem::routeOf(uint64_t block) const {
  Route route{};
  for (unsigned level = 0; level < kCacheLevels; ++level) {
    if (caches_[level]) route[level] = caches_[level]->unitOf(block % processors_);
  }
  return route;
}

/// As the tables in section 4.1.1 of the RDNA3 manual, and PTX's cache operators.
Policy MemorySystem::policyAt(unsigned level, ir::CacheHints hints) const {
  if (level == kInfinityCache) return hints.skipsInfinityCache ? Policy::NoAllocate : Policy::Keep;
  if (level < kL2Cache && hints.deviceScope) return Policy::MissEvict;
  if (!hints.streaming || level < kL1Cache) return Policy::Keep;
  return level == kL1Cache && firstLevel_ == kL0Cache ? Policy::HitEvict : Policy::Stream;
}

void MemorySystem::readFrom(CacheLevel first, const Route& route, std::span<Line> lines,
                            ir::CacheHints hints, MemoryEstimates& counts) {
  for (unsigned level = first; level <= lastLevel_; ++level) {
    lines = caches_[level]->read(route[level], lines, policyAt(level, hints), counts.caches[level]);
    if (lines.empty()) return;
  }
  counts.dramReadBytes += bytesOf(lines);
}

void MemorySystem::store(const Route& route, std::span<Line> lines, ir::CacheHints hints,
                         MemoryEstimates& counts) {
  for (unsigned level = kL2Cache; level <= lastLevel_; ++level) {
    lines = caches_[level]->write(route[level], lines, policyAt(level, hints));
  }
  counts.dramWriteBytes += bytesOf(lines);
}

/// NVIDIA's L1 keeps what a thread writes to its local memory.
void MemorySystem::storeLocal(const Route& route, std::span<Line> lines, ir::CacheHints hints,
                              MemoryEstimates& counts) {
  if (firstLevel_ == kL1Cache)
    lines = caches_[kL1Cache]->write(route[kL1Cache], lines, Policy::Keep);
  store(route, lines, hints, counts);
}

void MemorySystem::update(const Route& route, std::span<Line> lines, ir::CacheHints hints,
                          MemoryEstimates& counts) {
  copy_.assign(lines.begin(), lines.end());
  readFrom(kL2Cache, route, copy_, hints, counts);
  store(route, lines, hints, counts);
}

void MemorySystem::loadHalfLine(CacheLevel level, const Route& route, uint32_t halfLine,
                                ir::CacheHints hints, MemoryEstimates& counts) {
  Line line{halfLine};
  const Policy policy = policyAt(level, hints);
  if (caches_[level]->read(route[level], {&line, 1}, policy, counts.caches[level]).empty()) return;
  line = {halfLine / 2, halfLine % 2 == 0 ? 0x3U : 0xcU};
  readFrom(kL1Cache, route, {&line, 1}, hints, counts);
}

void MemorySystem::clear() {
  for (std::optional<Cache>& cache : caches_) {
    if (cache) cache->clear();
  }
}

}  // namespace lockstep::profile
