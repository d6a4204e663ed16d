#include "tools/check/streams/footprint.h"

namespace lockstep::check {

void Footprint::addHostRegion(const Region& region) {
  lastHostRegion_ = &region;
  hostRegions_.insert(region.allocation.address);
}

void Footprint::save(const Region& region, uint64_t begin, uint64_t bytes) {
  backup_->save(region, begin, bytes);
  const engine::Allocation& whole = region.allocation;
  const uint64_t from = std::max(begin & -Backup::kPageBytes, whole.address);
  savedAround(begin) = {
      from,
      std::min(alignUp(begin + bytes, Backup::kPageBytes), whole.address + whole.size) - from};
}

void Footprint::add(Key key, Region& region, uint64_t begin, uint64_t bytes) {
  if (region.allocation.kind == engine::MemoryKind::Internal) return;
  enter(region);
  if (isWrite(key.second)) willWrite(region, begin, bytes);
  at(key).add(begin, bytes);
}

void Footprint::add(const Access& access, Touch touch) {
  Region& region = *access.region;
  const bool isOwn = region.allocation.kind == engine::MemoryKind::Internal;
  if (isOwn && !isWrite(touch)) return;
  enter(region);
  ByteSet& set = isOwn ? ownBytes_ : at({access.site.place, touch});
  if (!isWrite(touch)) {
    const unsigned needed = access.event.operation.access.neededBytes();
    if (needed == access.bytes())
      return access.forEachRun([&](uint64_t begin, uint64_t bytes) { set.add(begin, bytes); });
    return forEachBit(access.lanes,
                      [&](unsigned lane) { set.add(access.addresses[lane], needed); });
  }
  access.forEachRun([&](uint64_t begin, uint64_t bytes) {
    willWrite(region, begin, bytes);
    set.add(begin, bytes);
  });
}

void Footprint::addWrittenTo(ByteSet& written) const {
  written.add(ownBytes_);
  for (const auto& [key, bytes] : sets_) {
    if (isWrite(key.second)) written.add(bytes);
  }
}

void Footprint::add(Footprint&& other) {
  // What is left in `other` has keys that are here already.
  sets_.merge(other.sets_);
  for (const auto& [key, bytes] : other.sets_) at(key).add(bytes);
  hostRegions_.merge(other.hostRegions_);
  other.byIndex_.clear();
}

}  // namespace lockstep::check
