#include "tools/check/trial/screen.h"

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::Space;

/// A block may be counting as it waits for a command that cannot start until the trial ends.
constexpr uint64_t kMostYields = 4096;

Role roleOf(const Access& access, const Meaning& meaning) {
  if (access.opcode() == Opcode::Store) return kWriter;
  return access.opcode() == Opcode::Atomic ||
                 (access.site.seedsSwap && meaning.kind != AccessKind::Read)
             ? kUpdater
             : kReader;
}

bool commutes(const ir::Access& atomic) {
  return atomic.atomic <= ir::AtomicKind::Xor && !ir::isFloat(atomic.number);
}

}  // namespace

Screen::Screen(const Scene& scene, Ordering& ordering, const Trial& trial, Trial::Part& part)
    : scene_(scene),
      ordering_(ordering),
      trial_(trial),
      part_(part),
      shared_(scene, ordering, Space::Shared),
      global_(scene, ordering, Space::Global),
      sharedHulls_(scene.kernel.plan.places()),
      quietLoads_(scene.kernel.plan.sites()) {}

void Screen::beginBlock() {
  shared_.beginBlock();
  global_.beginBlock();
  yields_ = 0;
}

void Screen::endBlock() {
  closePhase();
  for (const TagPage* page : global_.pages()) require(part_.claims.add(page->number, page->claim));
  // The trial's end does this too, but to learn it early saves work.
  if (std::has_single_bit(++endedBlocks_))
    part_.hulls.findOverlaps(trial_.lessons().tagsGlobal, part_.shouldTagGlobal);
  require(part_.shouldTagShared.empty() && part_.shouldTagGlobal.empty());
}

void Screen::closePhase() {
  sharedHulls_.findOverlaps(trial_.lessons().tagsShared, part_.shouldTagShared);
  sharedHulls_.clear();
  phaseStart_ = ordering_.barrierTime();
}

void Screen::access(const Access& access, const Meaning& meaning) {
  const Role role = roleOf(access, meaning);
  if (access.space == Space::Shared) {
    accessShared(access, role);
  } else {
    readsFlags_ |= meaning.observes;
    if (role == kUpdater) noteGlobalAtomic(access, meaning);
    accessGlobal(access, role);
  }
  const unsigned wave = access.event.wave;
  if (scene_.kernel.lanesInStep()) ordering_.synchronise(wave, scene_.lanesOf(wave), true);
}

void Screen::noteQuietLoad(const Access& load, engine::Range allowed) {
  Region* region = load.region;
  if (region != nullptr && region->allocation.kind == engine::MemoryKind::Internal) return;
  quietLoads_[load.event.tag] = {
      allowed, region != nullptr ? region->shared_from_this() : nullptr,
      region != nullptr ? &part_.footprint.at({load.site.place, Touch::Reads}) : nullptr};
}

bool Screen::followQuietLoad(const engine::Event& event, const CheckSite& site) {
  const QuietLoad& known = quietLoads_[event.tag];
  const ir::Access& how = event.operation.access;
  LaneAddresses addresses;
  Access load{event, site, how.space, event.lanes, addresses, known.region.get(), scene_.shadow};
  load.spread.read(event.operand(0), event.lanes, how.bytes(), addresses);
  const uint64_t lowest = load.spread.lowest;
  const uint64_t hull = load.end() - lowest;
  if (!known.allowed.contains(lowest, hull) || !known.allowed.contains(load.spread.highest, 1) ||
      (load.spread.lowBits & (how.alignment - 1)) != 0)
    return false;
  if (load.region == nullptr) {
    if (!scene_.shadow->contents.areWholeWordsDefined(lowest, hull)) return false;
    accessShared(load, kReader);
    return true;
  }
  requireDefined(load);
  load.forEachRun([&](uint64_t begin, uint64_t bytes) { known.footprint->add(begin, bytes); });
  accessGlobal(load, kReader);
  return true;
}

void Screen::accessGlobal(const Access& access, Role role) {
  part_.hulls.add(access.site.place, role, access.spread.lowest, access.end());
  if (role == kWriter || trial_.lessons().tagsGlobal[access.site.place])
    require(global_.mark(access, role));
}

void Screen::accessShared(const Access& access, Role role) {
  if (phaseStart_ != ordering_.barrierTime()) closePhase();
  sharedHulls_.add(access.site.place, role, access.spread.lowest, access.end());
  if (role == kWriter || trial_.lessons().tagsShared[access.site.place])
    require(shared_.mark(access, role));
}

void Screen::noteGlobalAtomic(const Access& access, const Meaning& meaning) {
  require(meaning.strength.scope > ir::Scope::Block);
  const ir::Access& how = access.event.operation.access;
  part_.atomicKinds |= 1U << static_cast<unsigned>(how.atomic);
  if (access.site.ignoresResult && commutes(how)) return;
  part_.needsOrder = true;
  require(!trial_.isParallel());
}

void Screen::completeCopy(const CheckSite& site, unsigned thread, uint32_t offset, unsigned bytes) {
  if (phaseStart_ != ordering_.barrierTime()) closePhase();
  sharedHulls_.add(site.place, kWriter, offset, offset + bytes);
  require(shared_.prolong(thread, offset, bytes));
}

void Screen::requireDefined(const Access& access) const {
  const std::optional<Definedness>& contents = access.region->contents;
  const uint64_t start = access.region->allocation.address;
  if (!contents || contents->isSurelyDefined(0, access.end() - start)) return;
  access.forEachRun([&](uint64_t address, uint64_t bytes) {
    require(contents->isDefined(address - start, bytes) || global_.hasWritten(address, bytes));
  });
}

void Screen::yielded(bool circles) {
  require(!circles && (!readsFlags_ || ++yields_ < kMostYields));
}

}  // namespace lockstep::check
