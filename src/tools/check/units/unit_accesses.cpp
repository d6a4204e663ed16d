#include "tools/check/units/unit_accesses.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace lockstep::check {
namespace {

using engine::UnitPlace;
using ir::Space;
using Kind = Completion::Kind;
using Memory = UnitPlace::Memory;

/// Whether hardware does the two in the order in which they were started.
bool isPipelined(const UnitWork& old, const UnitWork& now) {
  if (old.isAtomic && now.isAtomic) return true;
  if (now.end.kind == Kind::ColumnProducts) return old.end.kind == Kind::ColumnProducts;
  // A store's registers come from the load, or else are those of its own earlier store.
  return now.end.kind == Kind::ColumnStores && old.end.index == now.end.index &&
         (old.end.kind == Kind::ColumnLoads || old.end.kind == Kind::ColumnStores);
}

template <class Visit>
void forEachCell(uint64_t offset, uint64_t bytes, unsigned size, Visit visit) {
  for (uint64_t cell = offset / size; cell * size < offset + bytes; ++cell) visit(cell);
}

}  // namespace

void UnitAccesses::access(const Access& access) {
  BlockShadow& holder = *access.holder;
  if (holder.sharedWork.empty() && &holder == scene_.shadow) return;
  // The copies of single threads are taken to need no proxy fence, as libraries take them.
  const bool needsFence =
      access.writes() && &holder == scene_.shadow && !access.event.operation.access.isAsynchronous;
  forEachBit(access.lanes, [&](unsigned lane) {
    const Accessor now{access.site, scene_.threadOf(access.event.wave, lane), access.writes(),
                       nullptr};
    const Stamp stamp = races_.stampOf(now.site, now.thread, AccessKind::Write);
    noteVisit(holder, stamp);
    if (holder.sharedWork.empty()) return;
    const uint64_t offset = access.addresses[lane];
    forEachCell(offset, access.boundedBytes(), WorkCell::kSharedBytes, [&](uint64_t cell) {
      compare(now, holder.sharedWork[cell], {Memory::Shared, nullptr, offset});
      if (needsFence) holder.unfencedWrites[cell] = stamp;
    });
  });
}

void UnitAccesses::noteVisit(BlockShadow& holder, const Stamp& stamp) const {
  if (&holder != scene_.shadow)
    holder.visits[{scene_.shadow->block.rank, unsigned{stamp.thread}}] = stamp;
}

void UnitAccesses::proxyFence(const engine::Event& event) {
  if (!scene_.launch.usesUnits || event.lanes == 0) return;
  if (event.operation.access.proxy == ir::Proxy::TensorMaps) {
    mapsAcquiredAt_ = ordering_.now();
    return ordering_.advance();
  }
  scene_.shadow->proxyFenced.join(ordering_.release(event.wave, event.lanes));
}

void UnitAccesses::request(const engine::Event& event, const CheckSite& site) {
  site_ = &site;
  wave_ = event.wave;
  requestTime_ = ordering_.now();
  work_ = {.place = site.place};
  work_.thread = scene_.firstThread(event.wave, event.lanes);
  work_.rank = scene_.shadow->block.rank;
}

void UnitAccesses::start(unsigned lane, const UnitPlace* barrier) {
  work_.thread = scene_.threadOf(wave_, lane);
  work_.end = completions_.endOf(lane, barrier);
}

void UnitAccesses::use(const UnitPlace& place, uint32_t bytes, Use use) {
  work_.isAtomic = use == Use::Update;
  if (use == Use::Describe) return useTensorMap(place.address, bytes);
  if (place.memory == Memory::Tensor) return useTensor(place, bytes, use);
  const Space space = place.memory == Memory::Global ? Space::Global : Space::Shared;
  if (!bounds_.checkRange(*site_, work_.thread, space, place.address, bytes, use != Use::Read))
    return;
  if (const auto [contents, offset] = contentsAt(place); contents != nullptr && use != Use::Read) {
    if (use == Use::Update && !contents->isDefined(offset, bytes))
      reportUninitialized(place, "this reduction computes with");
    contents->define(offset, bytes);
  }
  space == Space::Global ? useGlobal(place.address, bytes, use) : useShared(place, bytes, use);
}

void UnitAccesses::useGlobal(uint64_t address, uint32_t bytes, Use use) {
  if (use != Use::Read) {
    completions_.noteGlobalWrite(work_.thread, address, bytes);
  } else if (const auto write = races_.findThreadsWrite(address, bytes);
             write && write->block == static_cast<uint32_t>(scene_.block)) {
    requireProxyFence(*write, {Memory::Global, nullptr, address});
  }
  const AccessKind kind = use == Use::Read     ? AccessKind::Read
                          : use == Use::Update ? AccessKind::AtomicWrite
                                               : AccessKind::Write;
  const Touch touch = use == Use::Read     ? Touch::Reads
                      : use == Use::Update ? Touch::Updates
                                           : Touch::Writes;
  footprint_.add({site_->place, touch}, *bounds_.regionAt(address), address, bytes);
  races_.accessGlobalForUnit(*site_, work_.thread, kind, address, bytes);
}

void UnitAccesses::useShared(const UnitPlace& place, uint32_t bytes, Use use) {
  BlockShadow& holder = shadowOf(*place.block);
  const Accessor now{*site_, work_.thread, use != Use::Read, &work_};
  if (&holder == scene_.shadow)
    copies_.checkAgainstCopies(now.site, now.thread, place.address, bytes, now.writes);
  const AccessKind kind = !now.writes      ? AccessKind::Read
                          : work_.isAtomic ? AccessKind::AtomicWrite
                                           : AccessKind::Write;
  races_.accessSharedForUnit(now.site, now.thread, kind, holder, place.address, bytes,
                             /*isOver=*/!work_);
  forEachCell(place.address, bytes, WorkCell::kSharedBytes, [&](uint64_t cell) {
    const UnitPlace at{place.memory, place.block, cell * WorkCell::kSharedBytes};
    compare(now, holder.sharedWork[cell], at);
    if (work_) record(holder.sharedWork[cell], now.writes);
    const Stamp write = std::exchange(holder.unfencedWrites[cell], {});
    if (write.bytes != 0 && !now.writes) requireProxyFence(write, at);
  });
}

void UnitAccesses::useTensor(const UnitPlace& place, uint32_t bytes, Use use) {
  std::vector<WorkCell>& cells = shadowOf(*place.block).tensorWork;
  cells.resize(ir::kTensorColumns * engine::TensorMemory::kColumnBytes / WorkCell::kTensorBytes);
  const Accessor now{*site_, work_.thread, use != Use::Read, &work_};
  forEachCell(place.address, bytes, WorkCell::kTensorBytes, [&](uint64_t cell) {
    if (use == Use::Allocate) return void(cells[cell] = {});
    if (use == Use::Accumulate && !cells[cell].write)
      reportUninitialized(place, "this product adds to");
    compare(now, cells[cell], place);
    record(cells[cell], now.writes);
  });
}

void UnitAccesses::useTensorMap(uint64_t address, uint32_t bytes) {
  const std::optional<Stamp> write = races_.findThreadsWrite(address, bytes);
  if (!write) return;
  const bool isOwn = write->block == static_cast<uint32_t>(scene_.block);
  if (mapsAcquiredAt_ >= (isOwn ? write->time : 1)) return;
  scene_.report({FindingKind::Race, site_->place, write->place}, 1, [&] {
    return scene_.finding(
        "this copy may see an old tensor map: no fence.proxy.tensormap::generic.acquire lies "
        "between them",
        {scene_.place(site_->origin(), work_.thread),
         races_.placeOf(*write, "the map is written here")},
        2);
  });
}

void UnitAccesses::useBarrier(const UnitPlace& barrier, unsigned lane) {
  work_.thread = scene_.threadOf(wave_, lane);
  if (barrier.block->hasExited)
    return bounds_.reportExited(*site_, work_.thread, *barrier.block, "signal to an mbarrier");
  BlockShadow& holder = shadowOf(*barrier.block);
  constexpr unsigned kBytes = sizeof(ir::BarrierWord);
  if (!holder.contents.isDefined(barrier.address, kBytes))
    reportUninitialized(barrier, "no mbarrier.init has come before: the mbarrier is");
  races_.accessSharedForUnit(*site_, work_.thread, AccessKind::AtomicRead, holder, barrier.address,
                             kBytes, /*isOver=*/false);
  // All signals of a request come before its release.
  Stamp stamp = races_.stampOf(*site_, work_.thread, AccessKind::Write);
  stamp.time = requestTime_;
  noteVisit(holder, stamp);
}

void UnitAccesses::compare(const Accessor& now, const WorkCell& cell, const UnitPlace& place) {
  const auto isOver = [&](const UnitWork& old) {
    return (now.work != nullptr && isPipelined(old, *now.work)) ||
           ordering_.knows(now.thread, old.end.party(), old.end.time);
  };
  if (cell.write && !isOver(cell.write)) reportRace(now, cell.write, true, place);
  if (!now.writes) return;
  for (const UnitWork& read : cell.reads) {
    if (!read) break;
    if (!isOver(read)) reportRace(now, read, false, place);
  }
}

void UnitAccesses::record(WorkCell& cell, bool writes) {
  if (writes) {
    cell = {.write = work_};
    return;
  }
  const auto* slot = std::find_if(
      cell.reads.begin(), cell.reads.end() - 1,
      [&](const UnitWork& read) { return !read || read.end.party() == work_.end.party(); });
  cell.reads[slot - cell.reads.begin()] = work_;
}

void UnitAccesses::requireProxyFence(const Stamp& write, const UnitPlace& place) {
  // If it does not precede, that is the race to tell of.
  if (!ordering_.precedes(write, work_.thread) ||
      ordering_.covers(scene_.shadow->proxyFenced, write) ||
      (place.block != nullptr && ordering_.covers(shadowOf(*place.block).proxyFenced, write)))
    return;
  // One fence would cure all the writes, so they make one finding.
  scene_.report({FindingKind::Race, site_->place, UINT32_MAX}, 1, [&] {
    return scene_.finding(
        fmt::format("{} {} may miss a thread's write: no fence.proxy.async lies between them",
                    describeAccess(*site_, false), describe(place)),
        {scene_.place(site_->origin(), work_.thread), races_.placeOf(write, "the write is here")});
  });
}

std::pair<Definedness*, uint64_t> UnitAccesses::contentsAt(const UnitPlace& place) {
  if (place.memory == Memory::Shared) return {&shadowOf(*place.block).contents, place.address};
  Region* region = bounds_.regionAt(place.address);
  if (region == nullptr || !region->contents) return {};
  return {&*region->contents, place.address - region->allocation.address};
}

void UnitAccesses::copy(const UnitPlace& from, const UnitPlace& to, uint32_t bytes) {
  const auto [source, sourceOffset] = contentsAt(from);
  if (source == nullptr || source->isSurelyDefined(sourceOffset, bytes) ||
      !source->holds(sourceOffset, bytes))
    return;
  if (const auto [target, offset] = contentsAt(to);
      target != nullptr && target->holds(offset, bytes))
    target->copy(offset, *source, sourceOffset, bytes);
}

void UnitAccesses::endBlock() {
  const BlockShadow& shadow = *scene_.shadow;
  if (shadow.visits.empty() && shadow.sharedWork.empty()) return;
  const Clock known = ordering_.knowledgeOfBlock();
  for (const auto& [visitor, visit] : shadow.visits) {
    if (ordering_.covers(known, visit)) continue;
    const uint32_t origin = scene_.kernel.plan.siteAtPlace(visit.place).origin();
    scene_.report({FindingKind::UseAfterFree, origin, 0}, 1, [&] {
      return scene_.finding(
          fmt::format(
              "the block of rank {} may have exited before this access to its shared memory: "
              "no cluster barrier lies between them",
              shadow.block.rank),
          {races_.placeOf(visit, "")});
    });
  }
  // Hardware holds a block back for its own copies, which libraries count on.
  for (const WorkCell& cell : shadow.sharedWork) {
    const UnitWork& work = cell.write;
    if (!work || work.rank == shadow.block.rank || known.timeOf(work.end.party()) >= work.end.time)
      continue;
    FindingPlace place = placeOf(work);
    place.role.clear();
    return scene_.report(
        {FindingKind::UseAfterFree, scene_.kernel.plan.siteAtPlace(work.place).origin(), 0}, 1,
        [&] {
          return scene_.finding(
              fmt::format(
                  "the block of rank {} exits without waiting for this copy to its shared memory",
                  shadow.block.rank),
              {place});
        });
  }
}

std::string UnitAccesses::describe(const UnitPlace& place) const {
  if (place.memory == Memory::Tensor)
    return fmt::format("in column {} of tensor memory",
                       place.address / engine::TensorMemory::kColumnBytes);
  return bounds_
      .locate(place.memory == Memory::Global ? Space::Global : Space::Shared, place.address, 1)
      .where;
}

FindingPlace UnitAccesses::placeOf(const UnitWork& work) const {
  const CheckSite& site = scene_.kernel.plan.siteAtPlace(work.place);
  return scene_.placeInBlock(site.origin(), scene_.shadow->block.cluster->blocks[work.rank]->index,
                             work.thread, fmt::format("the {} starts here", nameOfWork(site)));
}

[[gnu::noinline]] void UnitAccesses::reportRace(const Accessor& now, const UnitWork& old,
                                                bool oldWrites, const UnitPlace& place) const {
  scene_.report({FindingKind::Race, now.site.place, old.place}, 1, [&] {
    return scene_.finding(
        fmt::format("{} {} races with an earlier {}: {}", describeAccess(now.site, now.writes),
                    describe(place),
                    describeAccess(scene_.kernel.plan.siteAtPlace(old.place), oldWrites),
                    describeWait(old.end)),
        {scene_.place(now.site.origin(), now.thread), placeOf(old)}, 2);
  });
}

void UnitAccesses::reportUninitialized(const UnitPlace& place, const char* use) const {
  scene_.report({FindingKind::Uninitialized, site_->origin(), 0}, 1, [&] {
    return scene_.finding(fmt::format("{} uninitialised memory {}", use, describe(place)),
                          {scene_.place(site_->origin(), work_.thread)});
  });
}

}  // namespace lockstep::check
