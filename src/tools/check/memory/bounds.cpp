#include "tools/check/memory/bounds.h"

#include <fmt/core.h>

#include <algorithm>

namespace lockstep::check {
namespace {

using ir::Space;

constexpr size_t kRecentRegions = 16;

/// A block that has run this far astray is ended: it may be searching for what it will never find.
constexpr uint64_t kMostRefusals = 1 << 20;

Space spaceOf(uint64_t genericAddress) {
  const uint64_t aperture = genericAddress >> 32 << 32;
  return aperture == ir::kSharedAperture  ? Space::Shared
         : aperture == ir::kLocalAperture ? Space::Local
                                          : Space::Global;
}

uint64_t lanesWithin(const LaneAddresses& addresses, unsigned count, engine::Range range,
                     unsigned bytes) {
  if (range.size < bytes) return 0;
  uint64_t lanes = 0;
  for (unsigned lane = 0; lane < count; ++lane)
    lanes |= uint64_t{addresses[lane] - range.begin <= range.size - bytes} << lane;
  return lanes;
}

std::string describeAccess(unsigned bytes, bool writes) {
  const char* verb = writes ? "write" : "read";
  return bytes == 0 ? verb : fmt::format("{}-byte {}", bytes, verb);
}

const std::pair<const uint64_t, HeapBlock>* heapBlockBefore(const Region& heap, uint64_t address) {
  const auto next = heap.heapBlocks.upper_bound(address);
  return next == heap.heapBlocks.begin() ? nullptr : &*std::prev(next);
}

Diagnosis locateInHeap(const Region& heap, uint64_t address, unsigned bytes) {
  const auto* found = heapBlockBefore(heap, address);
  const auto next = heap.heapBlocks.upper_bound(address);
  if (next != heap.heapBlocks.end() &&
      (found == nullptr || next->first + found->first + found->second.size < 2 * address)) {
    found = &*next;
  }
  if (found == nullptr) return {.where = "in the device heap, outside what malloc has given"};
  const auto& [start, block] = *found;
  const std::string where = describeOffset(static_cast<int64_t>(address - start), bytes, block.size,
                                           fmt::format("a {}-byte block from malloc", block.size));
  if (block.freedAt) return {FindingKind::UseAfterFree, where + ", which was freed", {}, &block};
  return {FindingKind::OutOfBounds, where, {}, &block};
}

}  // namespace

Bounds::Bounds(const Scene& scene, const Regions& regions) : scene_(scene), regions_(regions) {}

void Bounds::beginBlock() {
  std::ranges::fill(localZones_, 0);
  refusals_ = 0;
  strays_.lanes = 0;
}

Region* Bounds::regionAt(uint64_t address) {
  for (const std::shared_ptr<Region>& region : recent_) {
    if (region->allocation.contains(address, 1) && !region->freed) return region.get();
  }
  std::shared_ptr<Region> region = regions_.find(address);
  if (!region) return nullptr;
  if (recent_.size() == kRecentRegions) recent_.erase(recent_.begin());
  return recent_.emplace_back(std::move(region)).get();
}

uint64_t Bounds::refuseMisaligned(const engine::Event& event, const LaneAddresses& addresses,
                                  uint64_t lanes) const {
  const ir::Access& access = event.operation.access;
  const uint64_t lowPart = access.alignment - 1;
  uint64_t any = 0;
  for (unsigned lane = 0; lane < scene_.waveSize; ++lane) any |= addresses[lane];
  if ((any & lowPart) == 0) return 0;
  uint64_t wrong = 0;
  forEachBit(lanes,
             [&](unsigned lane) { wrong |= uint64_t{(addresses[lane] & lowPart) != 0} << lane; });
  if (wrong != 0) {
    const uint64_t aperture = access.space == Space::Shared  ? ir::kSharedAperture
                              : access.space == Space::Local ? ir::kLocalAperture
                                                             : 0;
    reportMisaligned(event, wrong, access.bytes(), event.operation.opcode != ir::Opcode::Load,
                     access.alignment, aperture + addresses[std::countr_zero(wrong)]);
  }
  return wrong;
}

uint64_t Bounds::takeStrays(const engine::Event& event, const LaneAddresses& addresses,
                            uint64_t lanes) {
  uint64_t taken = 0;
  forEachBit(strays_.lanes & lanes, [&](unsigned lane) {
    taken |= uint64_t{addresses[lane] == strays_.addresses[lane]} << lane;
  });
  strays_.lanes &= ~taken;
  if (taken != 0) countRefusal(event, addresses[std::countr_zero(taken)]);
  return taken;
}

uint64_t Bounds::claim(Access& access, LaneAddresses& addresses) {
  const unsigned first = std::countr_zero(access.lanes);
  const bool generic = access.space == Space::Generic;
  if (generic) access.space = spaceOf(addresses[first]);
  const engine::Launch& launch = scene_.launch;
  engine::Range range;
  if (access.space != Space::Global) {
    range = {generic ? addresses[first] >> 32 << 32 : 0,
             access.space == Space::Shared  ? launch.declaredSharedBytes
             : access.space == Space::Local ? launch.localBytes
                                            : launch.arguments.size()};
    if (access.space == Space::Shared) {
      access.holder = scene_.shadow;
      const uint32_t mark = addresses[first] & ~ir::kSharedOffsetMask;
      if (mark != 0 && mark >> ir::kRankShift <= launch.cluster.volume() &&
          access.holder->block.cluster != nullptr) {
        access.holder =
            &shadowOf(*access.holder->block.cluster->blocks[(mark >> ir::kRankShift) - 1]);
        range.begin += mark;
      }
    }
  } else if (access.region = regionAt(addresses[first]); access.region != nullptr) {
    range = {access.region->allocation.address, access.region->allocation.size};
  }
  access.lanes &= lanesWithin(addresses, scene_.waveSize, range, access.boundedBytes());
  if ((access.lanes >> first & 1) == 0) access.lanes = 0;
  const uint64_t claimed = access.lanes | uint64_t{1} << first;
  if (range.begin != 0 && access.space != Space::Global)
    forEachBit(claimed, [&](unsigned lane) { addresses[lane] -= range.begin; });
  return claimed;
}

uint64_t Bounds::findForbidden(const Access& access, uint64_t privileged) const {
  const unsigned last = access.boundedBytes() - 1;
  const auto lanesWhere = [&](uint64_t lanes, auto isForbidden) {
    uint64_t found = 0;
    forEachBit(lanes, [&](unsigned lane) {
      if (isForbidden(lane, access.addresses[lane])) found |= uint64_t{1} << lane;
    });
    return found;
  };
  if (access.holder != nullptr && access.holder->block.hasExited) return access.lanes;
  if (access.space == Space::Shared && !sharedZones_.empty()) {
    return lanesWhere(access.lanes, [&](unsigned, uint64_t at) {
      return (sharedZones_[at] | sharedZones_[at + last]) != 0;
    });
  }
  if (access.space == Space::Local && !localZones_.empty()) {
    return lanesWhere(access.lanes, [&](unsigned lane, uint64_t at) {
      at += uint64_t{scene_.threadOf(access.event.wave, lane)} * scene_.launch.localBytes;
      return (localZones_[at] | localZones_[at + last]) != 0;
    });
  }
  if (access.region == nullptr) return 0;
  if (access.writes() && !access.region->allocation.writable) return access.lanes;
  // Foreign machine code brings an allocator of its own.
  if (!access.region->isHeap || scene_.kernel.lanesInStep()) return 0;
  return lanesWhere(access.lanes & ~privileged, [&](unsigned, uint64_t at) {
    const auto* block = heapBlockBefore(*access.region, at);
    return block == nullptr || block->second.freedAt ||
           at + last - block->first >= block->second.size;
  });
}

void Bounds::report(const Access& access, uint64_t lanes) {
  const unsigned lane = std::countr_zero(lanes);
  const uint64_t address = access.addresses[lane];
  const uint32_t origin = access.site.origin();
  countRefusal(access.event, address);
  if (access.holder != nullptr && access.holder->block.hasExited) {
    return reportExited(access.site, scene_.threadOf(access.event.wave, lane), access.holder->block,
                        describeAccess(access.bytes(), access.writes()));
  }
  // Finding the kind takes a search, so an instruction keeps that of its first mistake.
  for (const FindingKind kind : {FindingKind::OutOfBounds, FindingKind::UseAfterFree}) {
    if (scene_.kernel.reporter.countAgain({kind, origin, 0}, std::popcount(lanes))) return;
  }
  Diagnosis diagnosis = locate(access.space, address, access.bytes());
  if (access.lanes != 0 && access.region != nullptr && !access.region->allocation.writable)
    diagnosis.where += ", which is read-only";
  scene_.report({diagnosis.kind, origin, 0}, std::popcount(lanes), [&] {
    FindingRecord record =
        scene_.finding(describeAccess(access.bytes(), access.writes()) + " " + diagnosis.where,
                       {scene_.place(origin, scene_.threadOf(access.event.wave, lane))});
    diagnosis.addHistory(record);
    return record;
  });
}

void Bounds::reportExited(const CheckSite& site, unsigned thread, const engine::BlockState& holder,
                          std::string_view access) const {
  scene_.report({FindingKind::UseAfterFree, site.origin(), 0}, 1, [&] {
    return scene_.finding(fmt::format("{} in the shared memory of the block of rank {}, which has "
                                      "exited: no cluster barrier holds it back",
                                      access, holder.rank),
                          {scene_.place(site.origin(), thread)});
  });
}

bool Bounds::checkRange(const CheckSite& site, unsigned thread, Space space, uint64_t address,
                        uint32_t bytes, bool writes) {
  uint64_t end = scene_.launch.declaredSharedBytes;
  if (space == Space::Global) {
    const Region* region = regionAt(address);
    end = region != nullptr ? region->allocation.address + region->allocation.size : 0;
  } else if (!sharedZones_.empty()) {
    const auto* zones = sharedZones_.data();
    end = std::find(zones + std::min(address, end), zones + std::min(address + bytes, end), 1) -
          zones;
  }
  if (address + bytes <= end) return true;
  const Diagnosis diagnosis = locate(space, std::max(address, end), 1);
  scene_.report({diagnosis.kind, site.origin(), 0}, 1, [&] {
    FindingRecord record =
        scene_.finding(check::describeAccess(site, writes) + " " + diagnosis.where,
                       {scene_.place(site.origin(), thread)});
    diagnosis.addHistory(record);
    return record;
  });
  return false;
}

void Bounds::countRefusal(const engine::Event& event, uint64_t address) {
  if (++refusals_ != kMostRefusals) return;
  scene_.launch.control->report({.kind = engine::FaultKind::IllegalAddress,
                                 .block = scene_.block,
                                 .thread = scene_.firstThread(event.wave, event.lanes),
                                 .origin = event.operation.origin,
                                 .address = address,
                                 .access = event.operation.access});
}

Diagnosis Bounds::locate(Space space, uint64_t address, unsigned bytes) const {
  if (space == Space::Global) {
    const std::shared_ptr<Region> region = regions_.find(address);
    return region && region->isHeap ? locateInHeap(*region, address, bytes)
                                    : regions_.diagnose(address, bytes);
  }
  const engine::Launch& launch = scene_.launch;
  const int64_t offset = static_cast<int32_t>(address);
  if (space == Space::Shared && launch.cluster.volume() > 1 &&
      offset >> ir::kRankShift > static_cast<int64_t>(launch.cluster.volume()))
    return {.where = fmt::format("in the block of rank {}, which a cluster of {} lacks",
                                 (offset >> ir::kRankShift) - 1, launch.cluster.volume())};
  const auto within = [&](int64_t start, uint64_t size, std::string_view what) {
    return Diagnosis{.where = describeOffset(offset - start, bytes, size, what)};
  };
  const auto whole = [&](int64_t start, uint64_t size, const char* name) {
    return within(start, size, fmt::format("the {} bytes of {}", size, name));
  };
  if (space == Space::Argument) return whole(0, launch.arguments.size(), "arguments");
  const bool shared = space == Space::Shared;
  const char* name = shared ? "shared memory" : "local memory";
  if (const auto found = (shared ? sharedVariables_ : localVariables_).around(address)) {
    const auto& [start, variable] = *found;
    return within(start, variable.size,
                  describeVariable(variable.size, stringAt(variable.nameAddress)) + " in " + name);
  }
  const uint32_t dynamicStart = launch.declaredSharedBytes - launch.dynamicSharedBytes;
  if (shared && launch.dynamicSharedBytes != 0 && (offset >= dynamicStart || dynamicStart == 0))
    return whole(dynamicStart, launch.dynamicSharedBytes, "dynamic shared memory");
  return whole(0, shared ? launch.declaredSharedBytes : launch.localBytes, name);
}

std::string Bounds::stringAt(uint64_t address) const {
  const std::shared_ptr<Region> region = regions_.find(address);
  if (!region) return {};
  const engine::Range range = region->allocation.range();
  const std::string_view rest(reinterpret_cast<const char*>(range.storageOf(address)),
                              range.begin + range.size - address);
  return std::string(rest.substr(0, rest.find('\0')));
}

void Bounds::declareShared(uint32_t offset, Note note, uint64_t nameAddress) {
  offset &= ir::kSharedOffsetMask;
  const uint64_t end = uint64_t{offset} + note.size;
  if (end + note.detail > scene_.launch.declaredSharedBytes) return;
  sharedVariables_.declare(offset, {note.size, note.detail, nameAddress});
  if (note.detail == 0) return;
  sharedZones_.resize(scene_.launch.declaredSharedBytes);
  std::fill_n(&sharedZones_[end], note.detail, 1);
}

void Bounds::declareLocal(unsigned thread, uint32_t offset, Note note, uint64_t nameAddress) {
  localVariables_.declare(offset, {note.size, note.detail, nameAddress});
  setLocalZone(thread, offset, note.size, false);
  setLocalZone(thread, uint64_t{offset} + note.size, note.detail, true);
}

void Bounds::endLocal(unsigned thread, uint32_t offset, Note note) {
  setLocalZone(thread, uint64_t{offset} + note.size, note.detail, false);
}

void Bounds::setLocalZone(unsigned thread, uint64_t offset, uint64_t bytes, bool forbidden) {
  const uint64_t perThread = scene_.launch.localBytes;
  if (offset + bytes > perThread) return;
  localZones_.resize(perThread * scene_.threads);
  std::fill_n(localZones_.data() + thread * perThread + offset, bytes, forbidden);
}

void Bounds::reportOverrun(const engine::Event& event, uint64_t lanes, Note note, int64_t offset,
                           uint64_t nameAddress) {
  const uint32_t origin = event.operation.origin;
  countRefusal(event, offset);
  scene_.report({FindingKind::OutOfBounds, origin, 0}, std::popcount(lanes), [&] {
    const std::string where = describeOffset(offset, std::max(note.accessBytes(), 1U), note.size,
                                             describeVariable(note.size, stringAt(nameAddress)));
    return scene_.finding(describeAccess(note.accessBytes(), note.writes()) + " " + where,
                          {scene_.place(origin, scene_.firstThread(event.wave, lanes))});
  });
}

void Bounds::reportMisaligned(const engine::Event& event, uint64_t lanes, unsigned bytes,
                              bool writes, unsigned alignment, uint64_t address) const {
  const uint32_t origin = event.operation.origin;
  scene_.report({FindingKind::Misaligned, origin, 0}, std::popcount(lanes), [&] {
    const Space space = spaceOf(address);
    const Diagnosis diagnosis =
        locate(space, space == Space::Global ? address : uint32_t(address), bytes);
    FindingRecord record =
        scene_.finding(fmt::format("{} {} is not aligned to {} bytes",
                                   describeAccess(bytes, writes), diagnosis.where, alignment),
                       {scene_.place(origin, scene_.firstThread(event.wave, lanes))});
    diagnosis.addHistory(record);
    return record;
  });
}

void Bounds::checkPointers(const engine::Event& event, uint64_t lanes, Note note,
                           const LaneAddresses& addresses, const LaneAddresses& bases) {
  strays_.lanes = 0;
  const uint64_t firstBase = bases[std::countr_zero(lanes)];
  const Region* home =
      firstBase != 0 && spaceOf(firstBase) == Space::Global ? regionAt(firstBase) : nullptr;
  const engine::Range range = home != nullptr
                                  ? engine::Range{home->allocation.address, home->allocation.size}
                                  : engine::Range{0, ~uint64_t{0}};
  uint64_t doubts = 0;
  forEachBit(lanes, [&](unsigned lane) {
    doubts |= (addresses[lane] & (note.size - 1)) | (bases[lane] ^ firstBase) |
              (addresses[lane] - range.begin >= range.size);
  });
  if (doubts == 0) return;

  uint64_t misaligned = 0;
  forEachBit(lanes, [&](unsigned lane) {
    const uint64_t address = addresses[lane];
    misaligned |= uint64_t{(address & (note.size - 1)) != 0} << lane;
    if (bases[lane] == 0 || spaceOf(bases[lane]) != Space::Global) return;
    if (home == nullptr || !home->allocation.contains(bases[lane], 1)) home = regionAt(bases[lane]);
    // Registered ranges may be neighbours, and parts of one array.
    if (home == nullptr || !home->isProgramsOwn() || home->allocation.contains(address, 1)) return;
    strays_.lanes |= uint64_t{1} << lane;
    strays_.addresses[lane] = address;
    scene_.report({FindingKind::OutOfBounds, event.operation.origin, 0}, 1, [&] {
      const engine::Allocation& allocation = home->allocation;
      FindingRecord record = scene_.finding(
          describeAccess(note.accessBytes(), note.writes()) + " " +
              describeOffset(static_cast<int64_t>(address - allocation.address), note.accessBytes(),
                             allocation.size, describeRegion(*home)) +
              (regions_.find(address) ? ", in another allocation" : ""),
          {scene_.place(event.operation.origin, scene_.threadOf(event.wave, lane))});
      Diagnosis{.region = regions_.find(allocation.address)}.addHistory(record);
      return record;
    });
  });
  if (misaligned == 0) return;
  // clang packs the records of printf more tightly than it says.
  const Region* region = regionAt(addresses[std::countr_zero(misaligned)]);
  if (region != nullptr && region->allocation.kind == engine::MemoryKind::Internal &&
      !region->isHeap)
    return;
  reportMisaligned(event, misaligned, note.accessBytes(), note.writes(), note.size,
                   addresses[std::countr_zero(misaligned)]);
}

}  // namespace lockstep::check
