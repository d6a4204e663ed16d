#include "tools/check/memory/bounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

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

Bounds::Bounds(const Scene& scene, const Regions& regions, uint64_t serial)
    : scene_(scene), regions_(regions), serial_(serial) {}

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
  regions_.settle(*region, serial_, scene_.kernel.plan.polls() && scene_.kernel.plan.readsFlags());
  if (recent_.size() == kRecentRegions) recent_.erase(recent_.begin());
  return recent_.emplace_back(std::move(region)).get();
}

uint64_t Bounds::refuseMisaligned(const engine::Event& event, const LaneAddresses& addresses,
                                  uint64_t lanes) const {
  const ir::Access& access = event.operation.access;
  const uint64_t lowPart = access.alignment - 1;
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

/// RDNA3 chooses the memory of a flat access before it adds the instruction's offset.
uint64_t Bounds::refuseStrayBases(const engine::Event& event, const LaneAddresses& addresses,
                                  uint64_t lanes) {
  const uint32_t origin = event.operation.origin;
  const int64_t offset = scene_.kernel.program.origins[origin].facts.flatOffset;
  uint64_t wrong = 0;
  forEachBit(offset != 0 ? lanes : 0, [&](unsigned lane) {
    wrong |= uint64_t{spaceOf(addresses[lane] - offset) != spaceOf(addresses[lane])} << lane;
  });
  if (wrong == 0) return 0;
  const uint64_t address = addresses[std::countr_zero(wrong)];
  countRefusal(event, address);
  scene_.report({FindingKind::OutOfBounds, origin, 0}, std::popcount(wrong), [&] {
    const auto nameAt = [](uint64_t at) {
      return spaceOf(at) == Space::Shared  ? "LDS"
             : spaceOf(at) == Space::Local ? "scratch memory"
                                           : "global memory";
    };
    return scene_.finding(
        fmt::format("with its offset of {} this flat address is in {}, but the hardware chooses {} "
                    "by its base, {:#x}",
                    offset, nameAt(address), nameAt(address - offset), address - offset),
        {scene_.place(origin, scene_.firstThread(event.wave, wrong))});
  });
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
  Spread& spread = access.spread;
  if (!range.contains(spread.lowest, spread.highest - spread.lowest + access.boundedBytes()) ||
      !range.contains(spread.highest, 1)) [[unlikely]] {
    const uint64_t within =
        access.lanes & lanesWithin(addresses, scene_.waveSize, range, access.boundedBytes());
    access.narrowTo((within >> first & 1) != 0 ? within : 0);
  }
  const uint64_t claimed = access.lanes | uint64_t{1} << first;
  const uint64_t base = access.space != Space::Global ? range.begin : 0;
  access.limit = range.begin + range.size - base;
  if (base == 0) return claimed;
  forEachBit(claimed, [&](unsigned lane) { addresses[lane] -= base; });
  spread.lowest -= base;
  spread.highest -= base;
  return claimed;
}

bool Bounds::meetsSharedZone(uint64_t begin, uint64_t end) const {
  for (const engine::Range& zone : sharedZones_) {
    if (zone.begin + zone.size > begin) return zone.begin < end;
  }
  return false;
}

uint64_t Bounds::findForbidden(const Access& access, uint64_t privileged) const {
  const auto lanesWhere = [&](uint64_t lanes, auto isForbidden) {
    uint64_t found = 0;
    forEachBit(lanes, [&](unsigned lane) {
      const unsigned last = access.boundedBytes(lane) - 1;
      if (access.addresses[lane] + last >= access.limit ||
          isForbidden(lane, access.addresses[lane], last))
        found |= uint64_t{1} << lane;
    });
    return found;
  };
  if (access.holder != nullptr && access.holder->block.hasExited) return access.lanes;
  if (access.space == Space::Shared && meetsSharedZone(access.spread.lowest, access.end())) {
    return lanesWhere(access.lanes, [&](unsigned, uint64_t at, unsigned last) {
      return meetsSharedZone(at, at + last + 1);
    });
  }
  if (access.space == Space::Local && !localZones_.empty()) {
    return lanesWhere(access.lanes, [&](unsigned lane, uint64_t at, unsigned last) {
      at += uint64_t{scene_.threadOf(access.event.wave, lane)} * scene_.launch.localBytes;
      return (localZones_[at] | localZones_[at + last]) != 0;
    });
  }
  const Region* region = access.region;
  if (region != nullptr && access.writes() && !region->allocation.writable) return access.lanes;
  if (region != nullptr && !region->pools.empty() &&
      !region->pools.allows(access.spread.lowest, access.end() - access.spread.lowest)) {
    return lanesWhere(access.lanes, [&](unsigned, uint64_t at, unsigned last) {
      return !region->pools.allows(at, last + 1);
    });
  }
  // Foreign machine code brings an allocator of its own.
  if (region != nullptr && region->isHeap && knowsHeap()) {
    return lanesWhere(access.lanes & ~privileged, [&](unsigned, uint64_t at, unsigned last) {
      const auto* block = heapBlockBefore(*region, at);
      return block == nullptr || block->second.freedAt ||
             at + last - block->first >= block->second.size;
    });
  }
  return access.end() > access.limit ? lanesWhere(access.lanes, [](auto...) { return false; }) : 0;
}

engine::Range Bounds::allowedAround(const Access& access) const {
  const uint64_t address = access.spread.lowest;
  if (const Region* region = access.region) {
    if (region->pools.empty()) return region->isHeap ? engine::Range() : region->allocation.range();
    const std::shared_ptr<const Piece> piece = region->pools.pieceAt(address);
    return piece ? piece->range : engine::Range();
  }
  uint64_t begin = 0;
  for (const engine::Range& zone : sharedZones_) {
    if (zone.begin > address) return {begin, zone.begin - begin};
    begin = zone.begin + zone.size;
  }
  return {begin, access.limit - begin};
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
    if (region != nullptr && !region->pools.allows(address, bytes)) {
      const std::shared_ptr<const Piece> piece = region->pools.pieceAt(address);
      end = piece && !piece->freedBy ? piece->range.begin + piece->range.size : 0;
    }
  } else {
    for (const engine::Range& zone : sharedZones_) {
      if (zone.begin + zone.size > address) end = std::min(end, zone.begin);
    }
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

bool Bounds::declareShared(uint32_t offset, Note note, uint64_t nameAddress) {
  offset &= ir::kSharedOffsetMask;
  const uint64_t end = uint64_t{offset} + note.size;
  if (end + note.detail > scene_.launch.declaredSharedBytes) return false;
  sharedVariables_.declare(offset, {note.size, note.detail, nameAddress});
  if (note.detail == 0) return false;
  const auto next = std::ranges::lower_bound(sharedZones_, end, {}, &engine::Range::begin);
  if (next != sharedZones_.end() && next->begin == end) return false;
  sharedZones_.insert(next, {end, note.detail});
  return true;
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
  const bool isBuffer = note.kind == NoteKind::OutOfRange;
  if (isBuffer) {
    note.size = offset >> 32;
    offset = static_cast<int32_t>(offset);
  }
  countRefusal(event, offset);
  scene_.report({FindingKind::OutOfBounds, origin, 0}, std::popcount(lanes), [&] {
    const std::string name = stringAt(nameAddress);
    const std::string where =
        describeOffset(offset, std::max(note.accessBytes(), 1U), note.size,
                       isBuffer ? fmt::format("the {}-byte buffer {}", note.size, name)
                                : describeVariable(note.size, name));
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

Bounds::Home Bounds::homeOf(uint64_t base) {
  const Region* region = base != 0 && spaceOf(base) == Space::Global ? regionAt(base) : nullptr;
  // Registered ranges may be neighbours, and parts of one array.
  if (region == nullptr || !region->isProgramsOwn()) return {};
  // A pool's start may be the base of all its pieces.
  if (!region->pools.empty() && region->pools.poolAt(base).begin != base) {
    if (auto piece = region->pools.pieceAt(base)) return {piece->range, region, piece};
  }
  return {region->allocation.range(), region};
}

void Bounds::reportStray(const engine::Event& event, unsigned lane, Note note, uint64_t address,
                         const Home& home) {
  strays_.lanes |= uint64_t{1} << lane;
  strays_.addresses[lane] = address;
  const FindingKind kind =
      home.piece && home.piece->freedBy ? FindingKind::UseAfterFree : FindingKind::OutOfBounds;
  scene_.report({kind, event.operation.origin, 0}, 1, [&] {
    const std::shared_ptr<Region> target = regions_.find(address);
    Diagnosis diagnosis =
        home.piece
            ? diagnoseNear(home.piece, address, note.accessBytes())
            : Diagnosis{.where = describeOffset(static_cast<int64_t>(address - home.range.begin),
                                                note.accessBytes(), home.range.size,
                                                describeRegion(*home.region)),
                        .region = regions_.find(home.range.begin)};
    if (target && target.get() != home.region) diagnosis.where += ", in another allocation";
    FindingRecord record =
        scene_.finding(describeAccess(note.accessBytes(), note.writes()) + " " + diagnosis.where,
                       {scene_.place(event.operation.origin, scene_.threadOf(event.wave, lane))});
    diagnosis.addHistory(record);
    return record;
  });
}

void Bounds::checkPointers(const engine::Event& event, uint64_t lanes, Note note,
                           const LaneAddresses& addresses, const LaneAddresses& bases) {
  strays_.lanes = 0;
  uint64_t base = bases[std::countr_zero(lanes)];
  Home home = homeOf(base);
  uint64_t misaligned = 0;
  forEachBit(lanes, [&](unsigned lane) {
    const uint64_t address = addresses[lane];
    misaligned |= uint64_t{(address & (note.size - 1)) != 0} << lane;
    if (std::exchange(base, bases[lane]) != bases[lane]) home = homeOf(base);
    if (home.region != nullptr && !home.range.contains(address, 1))
      reportStray(event, lane, note, address, home);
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
