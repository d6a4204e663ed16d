#include "tools/check/memory/regions.h"

#include <fmt/core.h>
#include <utility>

#include "tools/check/host/residency.h"

namespace lockstep::check {
namespace {

using engine::MemoryKind;

constexpr size_t kMostFreedRegions = 1 << 14;
/// An address further than this from every allocation is not blamed on one.
constexpr uint64_t kNearby = uint64_t{1} << 36;
constexpr uint64_t kNullPage = 1 << 20;

template <class Map>
std::shared_ptr<Region> holderOf(const Map& regions, uint64_t address) {
  const auto next = regions.upper_bound(address);
  if (next == regions.begin()) return nullptr;
  const std::shared_ptr<Region>& region = std::prev(next)->second;
  return region->allocation.contains(address, 1) ? region : nullptr;
}

uint64_t distanceFrom(const engine::Allocation& allocation, uint64_t address) {
  if (address < allocation.address) return allocation.address - address;
  return std::max(address - allocation.address, allocation.size) - allocation.size;
}

std::string byteCount(uint64_t count) {
  return fmt::format("{} byte{}", count, count == 1 ? "" : "s");
}

}  // namespace

void Diagnosis::addHistory(FindingRecord& record) const {
  std::vector<FindingPlace>& places = record.finding.locations;
  if (heapBlock != nullptr) {
    if (heapBlock->freedAt) places.push_back(*heapBlock->freedAt);
    places.push_back(heapBlock->allocatedAt);
  } else if (piece) {
    if (piece->freedBy) piece->freedBy->addTo(record, "freed here");
    piece->allocatedBy.addTo(record, "allocated here");
  } else if (region && region->allocation.kind <= MemoryKind::Registered) {
    if (region->freed) region->freedBy.addTo(record, "freed here");
    region->allocatedBy.addTo(record, "allocated here");
  }
}

std::string describeOffset(int64_t offset, uint64_t bytes, uint64_t size, std::string_view what) {
  const uint64_t start = offset;
  if (offset < 0) return fmt::format("{} before {}", byteCount(-start), what);
  if (start == size) return fmt::format("just past the end of {}", what);
  if (start > size) return fmt::format("{} past the end of {}", byteCount(start - size), what);
  if (bytes <= size - start) return fmt::format("at offset {} in {}", start, what);
  return fmt::format("at offset {}, reaching {} past the end of {}", start,
                     byteCount(bytes - (size - start)), what);
}

std::string describeRegion(const Region& region) {
  static constexpr const char* kKinds[] = {"allocation", "managed allocation", "pinned allocation",
                                           "registered range"};
  const engine::Allocation& allocation = region.allocation;
  if (allocation.kind > MemoryKind::Registered || !allocation.name.empty())
    return fmt::format("the {}-byte {}", allocation.size, allocation.name);
  return fmt::format("the {}-byte {} at {:#x}", allocation.size,
                     kKinds[static_cast<size_t>(allocation.kind)], allocation.address);
}

Diagnosis diagnoseNear(std::shared_ptr<const Piece> piece, uint64_t address, uint64_t bytes) {
  const engine::Range range = piece->range;
  std::string where =
      describeOffset(static_cast<int64_t>(address - range.begin), bytes, range.size,
                     fmt::format("a pool's {}-byte piece at {:#x}", range.size, range.begin));
  if (!piece->freedBy) return {.where = std::move(where), .piece = std::move(piece)};
  return {.kind = FindingKind::UseAfterFree,
          .where = where + ", which was freed",
          .piece = std::move(piece)};
}

void Regions::add(const engine::Allocation& allocation, bool isNew) {
  auto region = std::make_shared<Region>();
  region->allocation = allocation;
  region->isHeap = allocation.kind == MemoryKind::Internal && allocation.name == "device heap";
  if (isNew && allocation.kind <= MemoryKind::Registered)
    region->allocatedBy = HostStack::capture();
  if (region->isProgramsOwn() || region->isHeap) region->contents.emplace(allocation.size);
  if (region->contents && (region->isHeap || !isNew)) region->contents->define(0, allocation.size);

  const std::scoped_lock lock(mutex_);
  if (const auto overlapped = holderOf(freed_, allocation.address))
    freed_.erase(overlapped->allocation.address);
  freed_.erase(freed_.lower_bound(allocation.address),
               freed_.lower_bound(allocation.address + allocation.size));
  live_[allocation.address] = std::move(region);
}

void Regions::retire(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  const auto entry = live_.extract(address);
  if (!entry) return;
  Region& region = *entry.mapped();
  region.freed = true;
  if (region.allocation.kind == MemoryKind::Internal) return;

  // A running launch may still hold the region itself; this one is without the shadow memory.
  auto memento = std::make_shared<Region>();
  memento->allocation = region.allocation;
  memento->allocatedBy = region.allocatedBy;
  memento->freedBy = HostStack::capture();
  memento->freed = true;
  if (freed_.size() >= kMostFreedRegions) freed_.erase(freed_.begin());
  freed_[address] = std::move(memento);
}

std::shared_ptr<Region> Regions::find(uint64_t address) const {
  const std::scoped_lock lock(mutex_);
  return holderOf(live_, address);
}

std::vector<std::shared_ptr<Region>> Regions::all() const {
  const std::scoped_lock lock(mutex_);
  std::vector<std::shared_ptr<Region>> regions;
  regions.reserve(live_.size());
  for (const auto& [address, region] : live_) regions.push_back(region);
  return regions;
}

Diagnosis Regions::diagnose(uint64_t address, uint64_t bytes) const {
  if (address < kNullPage)
    return {.where = fmt::format("at address {:#x}, through a null pointer", address)};
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Region> nearest = holderOf(live_, address);
  uint64_t least = kNearby;
  for (const Map* regions : {&live_, &freed_}) {
    if (nearest && nearest->allocation.contains(address, 1)) break;
    for (const auto& [start, region] : *regions) {
      const engine::Allocation& allocation = region->allocation;
      // Around these lie unrelated objects of the host, or the device's own buffers.
      const bool blameless = allocation.kind >= MemoryKind::Registered || region->freed;
      const uint64_t distance = distanceFrom(allocation, address);
      if (distance >= least || (blameless && distance > (allocation.isOfModule() ? 1 << 16 : 64)))
        continue;
      least = distance;
      nearest = region;
    }
  }
  if (!nearest) {
    return {.where = fmt::format(
                "at address {:#x}, which is in no allocation (is it a host pointer?)", address)};
  }
  if (auto piece = nearest->pools.nearestPiece(address))
    return diagnoseNear(std::move(piece), address, bytes);
  const engine::Allocation& allocation = nearest->allocation;
  const std::string where = describeOffset(static_cast<int64_t>(address - allocation.address),
                                           bytes, allocation.size, describeRegion(*nearest));
  if (nearest->freed) return {FindingKind::UseAfterFree, where + ", which was freed", nearest};
  const bool isInPool = nearest->pools.poolAt(address).size != 0;
  return {FindingKind::OutOfBounds, isInPool ? where + ", in no piece of its pool" : where,
          nearest};
}

void Regions::change(uint64_t address, const std::function<void(Region&)>& edit) {
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<Region> region = holderOf(live_, address)) edit(*region);
}

void Regions::settle(Region& region, uint64_t serial, bool watchesHost) const {
  if (!region.isHostVisible() || !region.contents) return;
  const std::scoped_lock lock(mutex_);
  if ((std::exchange(region.settledFor, serial) == serial && serial != 0) ||
      region.contents->isAllDefined())
    return;
  const engine::Allocation& allocation = region.allocation;
  watchesHost ? region.contents->define(0, allocation.size)
              : defineTouchedPages(allocation.address, allocation.size, *region.contents);
}

void Regions::forgetContents() {
  const std::scoped_lock lock(mutex_);
  knowsHeap_ = false;
  for (const auto& [address, region] : live_) {
    if (region->contents) region->contents->define(0, region->allocation.size);
  }
}

}  // namespace lockstep::check
