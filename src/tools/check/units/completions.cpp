#include "tools/check/units/completions.h"

#include <fmt/core.h>

#include <cstring>

namespace lockstep::check {
namespace {

using Kind = Completion::Kind;
using ir::Pipe;
using ir::Unit;

constexpr unsigned kWavesInGroup = 4;

/// The groups that are over when at most `left` of the `committed` ones may still run.
uint32_t groupsEnded(uint32_t committed, uint64_t left) {
  return committed > left ? committed - left : 0;
}

Completion pointOf(const engine::UnitPlace& barrier, Kind kind, uint32_t time) {
  return {static_cast<uint32_t>(barrier.block->index), time,
          static_cast<uint16_t>(barrier.address / sizeof(ir::BarrierWord)), kind};
}

}  // namespace

void Completions::beginBlock() {
  if (!scene_.launch.usesUnits) return;
  threads_.assign(scene_.threads, {});
  waves_.assign(scene_.waves, {});
}

Completion Completions::completion(Kind kind, unsigned index, uint32_t time) const {
  return {static_cast<uint32_t>(scene_.block), time, static_cast<uint16_t>(index), kind};
}

void Completions::request(const engine::Event& event) {
  unit_ = event.operation.access.unit;
  wave_ = event.wave;
  lanes_ = event.lanes;
  released_ = {};
  if (unit_ == Unit::ArriveAtCluster) barrierAt(nullptr).arriving.join(released());
  if (unit_ == Unit::GroupProduct)
    waves_[wave_].groupOfProduct[&event.operation] = waves_[wave_].productGroups + 1;
  if (unit_ == Unit::LoadColumns || unit_ == Unit::StoreColumns)
    ordering_.synchronise(wave_, lanes_, true);
  if (unit_ == Unit::CommitProducts) {
    forEachBit(lanes_,
               [&](unsigned lane) { ++threads_[scene_.threadOf(wave_, lane)].productCommits; });
  }
}

const Clock& Completions::released() {
  if (released_.empty()) released_ = ordering_.release(wave_, lanes_);
  return released_;
}

Completion Completions::endOf(unsigned lane, const engine::UnitPlace* barrier) {
  if (barrier != nullptr) {
    ir::BarrierWord word{};
    if (barrier->address + sizeof word <= scene_.launch.sharedBytes)
      std::memcpy(&word, barrier->block->shared + barrier->address, sizeof word);
    return pointOf(*barrier, Kind::Barrier, 2 * (barrierAt(barrier).lateSignals + 1) + word.phase);
  }
  const unsigned thread = scene_.threadOf(wave_, lane);
  const Wave& wave = waves_[wave_];
  switch (unit_) {
    case Unit::BulkCopy:
    case Unit::TensorCopy:
      return completion(Kind::BulkReads, thread, threads_[thread].bulkGroups + 1);
    case Unit::GroupProduct:
      return completion(Kind::GroupProducts, wave_ / kWavesInGroup, wave.productGroups + 1);
    case Unit::LoadColumns:
      return completion(Kind::ColumnLoads, wave_, wave.loadWaits + 1);
    case Unit::StoreColumns:
      return completion(Kind::ColumnStores, wave_, wave.storeWaits + 1);
    case Unit::CopyToColumns:
    case Unit::ColumnProduct:
      return completion(Kind::ColumnProducts, thread, threads_[thread].productCommits + 1);
    default:
      return {};
  }
}

void Completions::noteGlobalWrite(unsigned thread, uint64_t address, uint32_t bytes) {
  threads_[thread].writes.push_back({address, bytes, threads_[thread].bulkGroups + 1});
}

void Completions::control(const engine::Event& event) {
  if (waves_.empty()) return;
  const Pipe pipe = event.operation.access.pipe;
  if (pipe == Pipe::BulkCopies || pipe == Pipe::BulkReads)
    return forEachBit(event.lanes, [&](unsigned lane) { controlBulkCopies(event, lane); });
  Wave& wave = waves_[event.wave];
  if (event.operation.opcode == ir::Opcode::CommitCopies) {
    ++wave.productGroups;
    return;
  }
  Completion end;
  if (pipe == Pipe::GroupProducts) {
    wave.endedProductGroups = std::max(wave.endedProductGroups,
                                       groupsEnded(wave.productGroups, event.operation.immediate));
    end = completion(Kind::GroupProducts, event.wave / kWavesInGroup, wave.endedProductGroups);
  } else {
    end = pipe == Pipe::ColumnLoads ? completion(Kind::ColumnLoads, event.wave, ++wave.loadWaits)
                                    : completion(Kind::ColumnStores, event.wave, ++wave.storeWaits);
  }
  ordering_.acquire(event.wave, event.lanes, end.clock());
}

void Completions::controlBulkCopies(const engine::Event& event, unsigned lane) {
  const unsigned index = scene_.threadOf(event.wave, lane);
  Thread& thread = threads_[index];
  if (event.operation.opcode == ir::Opcode::CommitCopies) {
    ++thread.bulkGroups;
    return;
  }
  const uint32_t ended = groupsEnded(thread.bulkGroups, event.operation.immediate);
  // Whole warps often wait where one lane has copied.
  if (ended == 0 || thread.writes.empty()) return;
  ordering_.acquire(event.wave, uint64_t{1} << lane,
                    completion(Kind::BulkReads, index, ended).clock());
  if (event.operation.access.pipe == Pipe::BulkReads) return;
  std::erase_if(thread.writes, [&](const GlobalWrite& write) {
    if (write.group <= ended) races_.completeUnitWrite(index, write.address, write.bytes);
    return write.group <= ended;
  });
}

PhasedBarrier& Completions::barrierAt(const engine::UnitPlace* place) const {
  if (place != nullptr) return shadowOf(*place->block).mbarriers[place->address];
  return shadowOf(*scene_.shadow->block.cluster->blocks.front()).clusterBarrier;
}

void Completions::signal(const engine::UnitPlace& barrier, unsigned lane, bool isLate) {
  PhasedBarrier& state = barrierAt(&barrier);
  if (!isLate) return state.arriving.join(released());
  Clock& brought = state.late.emplace_back(released());
  brought.join(pointOf(barrier, Kind::Barrier, 2 * ++state.lateSignals + 1).clock());
  if (unit_ != Unit::CommitProducts) return;
  const unsigned thread = scene_.threadOf(wave_, lane);
  brought.join(completion(Kind::ColumnProducts, thread, threads_[thread].productCommits).clock());
}

void Completions::count(const engine::UnitPlace& barrier, bool isLate, bool endsPhase) const {
  PhasedBarrier& state = barrierAt(&barrier);
  if (isLate) {
    state.arriving.join(state.late.front());
    state.late.pop_front();
  }
  if (!endsPhase) return;
  state.arriving.join(pointOf(barrier, Kind::Phases, ++state.phases).clock());
  state.completed = state.arriving;
}

void Completions::completeClusterBarrier() {
  PhasedBarrier& state = barrierAt(nullptr);
  state.completed = state.arriving;
}

void Completions::pass(const engine::UnitPlace* barrier, uint64_t lanes) {
  ordering_.acquire(wave_, lanes, barrierAt(barrier).completed);
}

bool Completions::hasMissedPhase(const engine::UnitPlace& barrier, unsigned lane) const {
  const Completion last = pointOf(barrier, Kind::Phases, barrierAt(&barrier).phases);
  return last.time != 0 && !ordering_.knows(scene_.threadOf(wave_, lane), last.party(), last.time);
}

uint32_t Completions::groupOf(unsigned wave, const ir::Operation& product) const {
  const auto found = waves_[wave].groupOfProduct.find(&product);
  return found != waves_[wave].groupOfProduct.end() ? found->second : 0;
}

std::string describeWait(const Completion& end) {
  switch (end.kind) {
    case Kind::Barrier:
      return fmt::format(
          "no wait for the phase that counts its bytes lies between them; the mbarrier at offset "
          "{} was at parity {}",
          end.index * sizeof(ir::BarrierWord), end.time % 2);
    case Kind::BulkReads:
      return "no cp.async.bulk.wait_group for its group lies between them";
    case Kind::GroupProducts:
      return "no wgmma.wait_group for its group lies between them";
    case Kind::ColumnLoads:
      return "no tcgen05.wait::ld lies between them";
    case Kind::ColumnStores:
      return "no tcgen05.wait::st lies between them";
    default:
      return "no tcgen05.commit with a wait for its mbarrier lies between them";
  }
}

}  // namespace lockstep::check
