#include "tools/profile/access_meter.h"

namespace lockstep::profile {
namespace {

using ir::Opcode;
using ir::Space;

template <class Address>
using Addresses = std::array<Address, 64>;

/// The lanes' addresses where they lie, or if they are per wave then in `spare`.
template <class Address>
[[gnu::always_inline]] inline const Address* addressesOf(const engine::Event& event,
                                                         Addresses<Address>& spare) {
  const engine::Slot slot = event.operands[0];
  const auto* addresses = reinterpret_cast<const Address*>(event.registers + slot.offset);
  if (slot.shape == ir::Shape::PerLane) return addresses;
  for (Address& each : spare) each = *addresses;
  return spare.data();
}

uint64_t lanesInAperture(const uint64_t* addresses, uint64_t lanes, uint64_t aperture) {
  uint64_t found = 0;
  forEachBit(lanes, [&](unsigned lane) {
    found |= uint64_t{addresses[lane] >> 32 == aperture >> 32} << lane;
  });
  return found;
}

}  // namespace

AccessMeter::AccessMeter(const Plan& plan, const engine::Launch& launch, unsigned width,
                         uint32_t processors, Workspace& workspace, AddressMap& addresses,
                         Tally& tally)
    : launch_(launch),
      width_(width),
      processors_(processors),
      workspace_(workspace),
      addresses_(addresses),
      tally_(tally),
      sharedMemos_(plan.accessCount()),
      globalMemos_(plan.accessCount()),
      scalarRegions_(plan.accessCount()) {}

[[gnu::always_inline]] inline void AccessMeter::countShared(const Probe& probe, Opcode opcode,
                                                            const BankUse& use, bool opens) {
  Counters& counters = tally_.sites[probe.site];
  SharedCounts& counts = opcode == Opcode::Load    ? counters.sharedLoad
                         : opcode == Opcode::Store ? counters.sharedStore
                                                   : counters.sharedAtomic;
  counts.requests += opens ? 1 : 0;
  counts.passes += use.passes;
  counts.bankConflicts += use.conflicts;
  if (opcode == Opcode::Atomic) counters.atomicCollisions += use.repeats;
  if (opcode == Opcode::Load && opens && use.repeats != 0) ++counters.sharedBroadcasts;
}

/// Moving all lanes by whole words only turns the banks round.
[[gnu::always_inline]] inline void AccessMeter::accessShared(const Access& access,
                                                             const uint32_t* addresses,
                                                             uint64_t lanes) {
  const Probe& probe = access.probe;
  const ir::Operation& operation = access.event.operation;
  if (probe.spread) return gatherShared(access, addresses, lanes);
  SharedMemo& memo = memoAt(sharedMemos_[probe.access]);
  const uint32_t misalignment = addresses[std::countr_zero(lanes)] % 4;
  if (misalignment != memo.misalignment || !memo.pattern.matches(addresses, lanes, width_)) {
    memo.pattern.learn(addresses, lanes, width_);
    memo.misalignment = misalignment;
    memo.use = workspace_.banks.measure(addresses, lanes, operation.access.bytes());
    sampleShared({&probe, &operation, lanes}, access.placement.block, access.event.wave, addresses,
                 memo.use.worstGroup);
  }
  countShared(probe, operation.opcode, memo.use, probe.opensRequest);
}

[[gnu::always_inline]] inline void AccessMeter::findRuns(GlobalMemo& memo,
                                                         const uint64_t* addresses, uint64_t lanes,
                                                         unsigned bytes) {
  const uint64_t first = addresses[std::countr_zero(lanes)];
  Run run{0, bytes};
  uint32_t count = 0;
  for (lanes &= lanes - 1; lanes != 0; lanes &= lanes - 1) {
    const uint64_t distance = addresses[std::countr_zero(lanes)] - first;
    const uint64_t within = distance - run.distance;
    const bool continues = within <= run.bytes;
    memo.runs[count] = run;
    count += continues ? 0 : 1;
    run.bytes = continues ? std::max<uint32_t>(run.bytes, within + bytes) : bytes;
    run.distance = continues ? run.distance : distance;
  }
  memo.runs[count] = run;
  memo.runCount = count + 1;
}

[[gnu::always_inline]] inline void AccessMeter::accessGlobal(const Access& access,
                                                             const uint64_t* addresses,
                                                             uint64_t lanes) {
  GlobalMemo& memo = memoAt(globalMemos_[access.probe.access]);
  if (!memo.pattern.matches(addresses, lanes, width_)) {
    memo.pattern.learn(addresses, lanes, width_);
    findRuns(memo, addresses, lanes, access.event.operation.access.bytes());
  }
  const uint64_t first = addresses[std::countr_zero(lanes)];
  for (const Run run : std::span(memo.runs.data(), memo.runCount)) {
    workspace_.global.add(first + run.distance, run.bytes);
  }
  global_.probe = &access.probe;
  global_.operation = &access.event.operation;
  global_.opcode = access.event.operation.opcode;
  // The retries of a spread atomic are one update.
  global_.laneAccesses += std::popcount(access.probe.spread ? lanes & ~global_.lanes : lanes);
  global_.lanes |= lanes;
}

[[gnu::always_inline]] inline void AccessMeter::closeGlobal(const Placement& placement,
                                                            const Access* last) {
  const Probe& probe = *global_.probe;
  const std::span<const Footprint::Touched> touched = workspace_.global.lines();
  if (workspace_.lines.size() < touched.size()) workspace_.lines.resize(touched.size());
  AddressMap::Region& region = globalMemos_[probe.access]->region;
  Line* end = workspace_.lines.data();
  uint32_t bytes = 0;
  uint32_t sectors = 0;
  for (const Footprint::Touched& each : touched) {
    bytes += each.bytes();
    sectors += std::popcount(each.sectors());
    if (!region.contains(each.line)) [[unlikely]] {
      region = addresses_.regionAt(each.firstAddress());
      if (!region.contains(each.line)) continue;
    }
    // The access itself follows, and so waits for the host's memory while the model runs.
    const auto* storage =
        reinterpret_cast<const std::byte*>(each.line * kLineBytes - region.distance);
    __builtin_prefetch(storage);
    __builtin_prefetch(storage + kLineBytes / 2);
    *end++ = {region.translate(each.line), each.sectors()};
  }

  const std::span lines(workspace_.lines.data(), end);
  Counters& counters = tally_.sites[probe.site];
  GlobalCounts* counts = &counters.globalLoad;
  if (global_.opcode == Opcode::Load) {
    workspace_.caches.load(placement.route, lines, probe.hints, counters.estimated);
  } else if (global_.opcode == Opcode::Store) {
    counts = &counters.globalStore;
    workspace_.caches.store(placement.route, lines, probe.hints, counters.estimated);
  } else {
    counts = &counters.globalAtomic;
    if (global_.operation != nullptr)
      counters.atomicCollisions += global_.laneAccesses - bytes / global_.operation->access.bytes();
    workspace_.caches.update(placement.route, lines, probe.hints, counters.estimated);
  }
  ++counts->requests;
  counts->sectors += sectors;
  counts->bytes += bytes;
  if (last != nullptr && tally_.wantsSample(probe.site, sectors)) sampleGlobal(*last, sectors);
  workspace_.global.clear();
  global_ = {};
}

LOCKSTEP_EACH_SIMD_LEVEL void AccessMeter::access(const Probe& probe, const engine::Event& event,
                                                  const Placement& placement) {
  const Access access{probe, event, placement};
  const Space space = event.operation.access.space;
  if (probe.spread) {
    spread_.placement = &placement;
    spread_.wave = event.wave;
  }
  if (space == Space::Shared || space == Space::Local) {
    if (event.lanes == 0) return;
    Addresses<uint32_t> spare;
    const uint32_t* addresses = addressesOf(event, spare);
    return space == Space::Shared ? accessShared(access, addresses, event.lanes)
                                  : accessLocal(access, addresses, event.lanes);
  }
  Addresses<uint64_t> spare;
  const uint64_t* addresses = addressesOf(event, spare);
  const uint64_t lanes = space == Space::Generic ? accessWindows(access, addresses) : event.lanes;
  if (lanes != 0) accessGlobal(access, addresses, lanes);
  if (probe.closesRequest && !probe.spread && global_.probe != nullptr) {
    closeGlobal(placement, &access);
  }
}

void AccessMeter::accessForUnit(const Probe& probe, const Placement& placement, Opcode opcode,
                                uint64_t address, uint32_t bytes) {
  memoAt(globalMemos_[probe.access]);
  workspace_.global.add(address, bytes);
  global_ = {.probe = &probe, .opcode = opcode};
  spread_.placement = &placement;
}

uint64_t AccessMeter::accessWindows(const Access& access, const uint64_t* addresses) {
  const uint64_t lanes = access.event.lanes;
  uint64_t everyBit = 0;
  for (unsigned lane = 0; lane < width_; ++lane) everyBit |= addresses[lane];
  if (everyBit < ir::kSharedAperture) return lanes;

  const uint64_t shared = lanesInAperture(addresses, lanes, ir::kSharedAperture);
  const uint64_t local = lanesInAperture(addresses, lanes & ~shared, ir::kLocalAperture);
  Addresses<uint32_t> offsets;
  std::copy_n(addresses, width_, offsets.begin());
  if (shared != 0) accessShared(access, offsets.data(), shared);
  if (local != 0) accessLocal(access, offsets.data(), local);
  return lanes & ~shared & ~local;
}

/// Each processor has one block's local memory, in which the lanes' words alternate.
LOCKSTEP_EACH_SIMD_LEVEL void AccessMeter::accessLocal(const Access& access,
                                                       const uint32_t* addresses, uint64_t lanes) {
  const ir::Operation& operation = access.event.operation;
  const uint32_t bytes = operation.access.bytes();
  Footprint& footprint = workspace_.local;
  const uint32_t first = addresses[std::countr_zero(lanes)];
  uint32_t differences = (first | bytes) % 4;
  for (unsigned lane = 0; lane < width_; ++lane) differences |= addresses[lane] ^ first;
  if (differences == 0 && lanes == lowBits(width_)) {
    footprint.add(engine::localPosition(first, 0, width_), bytes * width_);
  } else {
    forEachBit(lanes, [&](unsigned lane) {
      for (uint32_t done = 0; done < bytes;) {
        const uint32_t offset = addresses[lane] + done;
        const uint32_t piece = std::min(4 - offset % 4, bytes - done);
        footprint.add(engine::localPosition(offset, lane, width_), piece);
        done += piece;
      }
    });
  }

  const uint64_t linesPerWave = alignUp(launch_.localBytes, 4) * width_ / kLineBytes;
  const uint64_t waves = divideRoundingUp(launch_.block.volume(), width_);
  if (!firstLocalLine_) firstLocalLine_ = addresses_.reserve(linesPerWave * waves * processors_);
  const uint32_t start =
      *firstLocalLine_ + (access.placement.processor * waves + access.event.wave) * linesPerWave;
  Counters& counters = tally_.sites[access.probe.site];
  const bool loads = operation.opcode == Opcode::Load;
  GlobalCounts& counts = loads ? counters.localLoad : counters.localStore;
  counts.requests += access.probe.opensRequest ? 1 : 0;
  const std::span<const Footprint::Touched> touched = footprint.lines();
  if (workspace_.lines.size() < touched.size()) workspace_.lines.resize(touched.size());
  const std::span lines(workspace_.lines.data(), touched.size());
  for (size_t index = 0; const Footprint::Touched& each : touched) {
    counts.bytes += each.bytes();
    counts.sectors += std::popcount(each.sectors());
    lines[index++] = {static_cast<uint32_t>(start + each.line), each.sectors()};
  }
  footprint.clear();
  if (loads) {
    workspace_.caches.load(access.placement.route, lines, access.probe.hints, counters.estimated);
  } else {
    workspace_.caches.storeLocal(access.placement.route, lines, access.probe.hints,
                                 counters.estimated);
  }
}

/// A lane's first access in a spread instruction covers its later ones.
void AccessMeter::gatherShared(const Access& access, const uint32_t* addresses, uint64_t lanes) {
  Request& request = spread_.shared;
  if (request.probe == nullptr) request = {&access.probe, &access.event.operation};
  forEachBit(lanes & ~request.lanes,
             [&](unsigned lane) { spread_.sharedAddresses[lane] = addresses[lane]; });
  request.lanes |= lanes;
}

void AccessMeter::closeOpenRequest() {
  const Placement& placement = *std::exchange(spread_.placement, nullptr);
  if (global_.probe != nullptr) closeGlobal(placement, nullptr);
  const Request shared = std::exchange(spread_.shared, {});
  if (shared.probe == nullptr) return;
  const uint32_t* addresses = spread_.sharedAddresses.data();
  const BankUse use =
      workspace_.banks.measure(addresses, shared.lanes, shared.operation->access.bytes());
  countShared(*shared.probe, shared.operation->opcode, use, true);
  sampleShared(shared, placement.block, spread_.wave, addresses, use.worstGroup);
}

void AccessMeter::loadScalar(const Probe& probe, const engine::Event& event,
                             const Placement& placement) {
  constexpr uint32_t kHalfLineBytes = kLineBytes / 2;
  const uint64_t address = event.operand(0)[0];
  const uint64_t last = (address + event.operation.access.bytes() - 1) / kHalfLineBytes;
  AddressMap::Region& region = scalarRegions_[probe.access];
  if (!region.contains(address / kLineBytes)) region = addresses_.regionAt(address);
  for (uint64_t half = address / kHalfLineBytes; half <= last && region.contains(half / 2);
       ++half) {
    // A buffer is read word by word, but each of its lines only once.
    if (std::exchange(lastScalarLine_, half) == half && !probe.opensRequest) continue;
    workspace_.caches.loadHalfLine(kScalarCache, placement.route,
                                   2 * region.translate(half / 2) + half % 2, probe.hints,
                                   tally_.sites[probe.site].estimated);
  }
}

void AccessMeter::sampleGlobal(const Access& access, uint32_t sectors) {
  const engine::Event& event = access.event;
  const engine::Row addresses = event.operand(0);
  WaveSample sample{.kind = WaveSample::Kind::Global,
                    .blockIndex = access.placement.block,
                    .wave = event.wave,
                    .bytesPerLane = event.operation.access.bytes(),
                    .cost = sectors,
                    .offsets = std::vector<uint64_t>(width_)};
  uint64_t lowest = ~uint64_t{0};
  forEachBit(event.lanes, [&](unsigned lane) {
    if (addresses[lane] >= ir::kSharedAperture) return;
    sample.activeMask |= uint64_t{1} << lane;
    lowest = std::min(lowest, addresses[lane]);
  });
  const engine::Range range = launch_.memory->find(lowest);
  if (range.size == 0) return;
  const uint64_t start = range.begin / kLineBytes * kLineBytes;
  forEachBit(sample.activeMask,
             [&](unsigned lane) { sample.offsets[lane] = addresses[lane] - start; });
  tally_.keepSample(access.probe.site, std::move(sample));
}

void AccessMeter::sampleShared(const Request& request, uint64_t block, unsigned wave,
                               const uint32_t* addresses, uint32_t passes) {
  if (!tally_.wantsSample(request.probe->site, passes)) return;
  const unsigned bytes = request.operation->access.bytes();
  WaveSample sample{.kind = WaveSample::Kind::Shared,
                    .blockIndex = block,
                    .wave = wave,
                    .activeMask = request.lanes,
                    .bytesPerLane = bytes,
                    .lanesPerGroup = lanesPerGroup(bytes),
                    .cost = passes,
                    .offsets = std::vector<uint64_t>(width_)};
  forEachBit(request.lanes, [&](unsigned lane) {
    sample.offsets[lane] = addresses[lane] & ir::kSharedOffsetMask;
  });
  tally_.keepSample(request.probe->site, std::move(sample));
}

}  // namespace lockstep::profile
