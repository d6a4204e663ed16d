#include "tools/check/block_checker.h"

#include <algorithm>

namespace lockstep::check {
namespace {

using ir::Opcode;
using ir::Space;

/// One of a note's two words, in each lane.
LaneAddresses wordOf(const engine::Event& event, unsigned index, unsigned lanes) {
  LaneAddresses words;
  if (event.operation.access.elementBytes == 8) {
    event.operand(1 + index).copyTo(words.data(), lanes);
    return words;
  }
  std::array<uint32_t, 64> high;
  event.operand(1 + 2 * index).copyTo(words.data(), lanes);
  event.operand(2 + 2 * index).copyTo(high.data(), lanes);
  for (unsigned lane = 0; lane < lanes; ++lane) words[lane] |= uint64_t{high[lane]} << 32;
  return words;
}

Strength strengthIn(Note note) {
  static_assert(static_cast<int>(NoteOrder::AcquireRelease) ==
                    static_cast<int>(ir::Order::AcquireRelease) &&
                static_cast<int>(NoteScope::Device) == static_cast<int>(ir::Scope::Device));
  return {static_cast<ir::Order>(note.size), static_cast<ir::Scope>(note.detail)};
}

}  // namespace

BlockChecker::BlockChecker(DeviceState& device, CheckedKernel& kernel, const engine::Launch& launch,
                           const engine::BlockState& block, LaunchState& state)
    : ShadowedBlock(launch, block),
      scene_(kernel, launch),
      streams_(device.streams),
      state_(state),
      part_(state.trial ? &state.trial->addPart() : nullptr),
      footprint_(part_ != nullptr ? part_->footprint : *state.work.footprint),
      bounds_(scene_, device.regions, state.work.serial),
      heap_(scene_, bounds_, state.races.history),
      uninitialized_(scene_, bounds_, part_ != nullptr ? part_->taintSources : device.taintSources),
      ordering_(scene_, state.races.releases),
      races_(scene_, bounds_, ordering_, state.races.history),
      copies_(scene_, bounds_,
              [this](const auto&... copy) {
                screen_ ? screen_->completeCopy(copy...) : races_.completeCopy(copy...);
              }),
      completions_(scene_, ordering_, races_),
      units_(scene_, bounds_, ordering_, races_, copies_, completions_, footprint_),
      accumulators_(scene_, completions_),
      bypasses_(scene_),
      barriers_(scene_, ordering_, bypasses_),
      warpFunctions_(scene_, ordering_, barriers_, bypasses_),
      warpGroups_(scene_),
      spins_(scene_, part_ != nullptr ? part_->progress : device.progress),
      waits_(scene_),
      waves_(scene_.waves),
      isDeclared_(kernel.plan.sites()) {
  scene_.shadow = &shadow;
  scene_.isOnTrial = part_ != nullptr;
  if (scene_.isOnTrial) screen_.emplace(scene_, ordering_, *state.trial, *part_);
}

void BlockChecker::beginBlock(uint64_t block) {
  scene_.block = block;
  if (!screen_) ++state_.startedBlocks;
  shadow.beginBlock(scene_.launch);
  bounds_.beginBlock();
  uninitialized_.beginBlock();
  ordering_.beginBlock();
  screen_ ? screen_->beginBlock() : races_.beginBlock();
  copies_.beginBlock();
  completions_.beginBlock();
  units_.beginBlock();
  accumulators_.beginBlock();
  bypasses_.beginBlock();
  barriers_.beginBlock();
  warpFunctions_.beginBlock();
  warpGroups_.beginBlock();
  spins_.beginBlock();
  waits_.beginBlock();
  std::ranges::fill(waves_, Wave{});
  chooseTracedWaves();
}

void BlockChecker::endBlock() {
  screen_ ? screen_->endBlock() : races_.endBlock();
  units_.endBlock();
  warpGroups_.endBlock();
  spins_.endBlock();
}

void BlockChecker::chooseTracedWaves() {
  tracedWaves = spins_.isTracing() ? ~0U : uninitialized_.taintedWaves();
}

uint64_t BlockChecker::before(const engine::Event& event) {
  const CheckSite& site = scene_.kernel.plan.site(event.tag);
  if (tracedWaves == 0 && site.earlyProduct == nullptr) {
    if (site.note && site.note->kind == NoteKind::Pointer && arePlainlyAtHome(event, *site.note))
      return 0;
    if (screen_ && !bounds_.hasStrays() && copies_.areNone() &&
        screen_->repeatsQuietLoad(event, site))
      return 0;
  }
  return examine(event, site);
}

[[gnu::noinline]] uint64_t BlockChecker::examine(const engine::Event& event,
                                                 const CheckSite& site) {
  uninitialized_.visit(event, site);
  if (site.earlyProduct != nullptr && event.operation.opcode != Opcode::Store)
    accumulators_.read(event, site);
  const uint64_t skipped = dispatch(event, site);
  chooseTracedWaves();
  return skipped;
}

uint64_t BlockChecker::dispatch(const engine::Event& event, const CheckSite& site) {
  const ir::Operation& operation = event.operation;
  switch (operation.opcode) {
    case Opcode::Load:
    case Opcode::Store:
    case Opcode::Atomic:
      return accessMemory(event, site);
    case Opcode::Mark:
      waits_.instruction(event);
      break;
    case Opcode::CommitCopies:
    case Opcode::AwaitCopies:
      operation.access.pipe == ir::Pipe::Copies ? copies_.control(event)
                                                : completions_.control(event);
      break;
    case Opcode::Unit:
      if (event.lanes == 0) break;
      requestingWave_ = event.wave;
      if (operation.access.unit == ir::Unit::GroupProduct) warpGroups_.multiply(event);
      completions_.request(event);
      units_.request(event, site);
      break;
    case Opcode::Fence:
      if (operation.access.proxy != ir::Proxy::Threads) {
        units_.proxyFence(event);
      } else if (scene_.kernel.lanesInStep()) {
        ordering_.fence(event.wave, scene_.lanesOf(event.wave), operation.access.order,
                        operation.access.scope);
      } else if (!scene_.kernel.masksLanes()) {
        ordering_.fence(event.wave, event.lanes, operation.access.order, operation.access.scope);
      }
      break;
    case Opcode::Barrier:
    case Opcode::BarrierArrive:
      waits_.arriveAtBarrier(event);
      if (barriers_.arrive(event, site)) waits_.passBarrier();
      break;
    case Opcode::Exit:
      if (barriers_.exit(event)) waits_.passBarrier();
      break;
    case Opcode::Meet:
      warpFunctions_.arrive(event, site);
      break;
    case Opcode::Permute:
      if (const uint64_t lanes = site.shuffles ? warpFunctions_.shuffle(event, site) : 0)
        uninitialized_.shuffleFromAbsent(event, lanes);
      break;
    case Opcode::Select:
      if (site.selectsLoads)
        selections_.select(event, [&](const Access& load) { checkOrder(load); });
      break;
    case Opcode::Service:
      startService(event);
      break;
    case Opcode::Set:
      if (spins_.isTracing()) spins_.trace(event, site);
      break;
    default:
      break;
  }
  return 0;
}

void BlockChecker::after(const engine::Event& event) {
  const ir::Operation& operation = event.operation;
  if (operation.opcode == Opcode::Meet)
    return warpFunctions_.depart(event, scene_.kernel.plan.site(event.tag));
  if (static_cast<ir::Service>(operation.immediate) != ir::Service::Allocate) return;
  forEachBit(event.lanes & ~waves_[event.wave].inHeapCall, [&](unsigned lane) {
    heap_.allocated(operation.origin, scene_.threadOf(event.wave, lane), event.result(0)[lane],
                    event.operand(0)[lane]);
  });
}

void BlockChecker::startService(const engine::Event& event) {
  const auto service = static_cast<ir::Service>(event.operation.immediate);
  if (service == ir::Service::Print) uninitialized_.checkPrinted(event);
  if (service != ir::Service::Free) return;
  forEachBit(event.lanes & ~waves_[event.wave].inHeapCall, [&](unsigned lane) {
    heap_.freeing(event.operation.origin, scene_.threadOf(event.wave, lane),
                  event.operand(0)[lane]);
  });
}

void BlockChecker::yielded(std::span<const engine::Standstill> standstills) {
  spins_.yielded(standstills);
  if (screen_) screen_->yielded(spins_.circles());
  chooseTracedWaves();
}

void BlockChecker::deadlocked(std::span<const engine::Standstill> standstills) {
  warpFunctions_.explainDeadlock(standstills);
  spins_.reportDeadlock(standstills);
}

void BlockChecker::signals(const engine::UnitPlace& barrier, unsigned lane, bool isLate) {
  units_.useBarrier(barrier, lane);
  completions_.signal(barrier, lane, isLate);
}

void BlockChecker::counts(const engine::UnitPlace& barrier, bool isLate, bool endsPhase) {
  completions_.count(barrier, isLate, endsPhase);
  if (endsPhase) spins_.noteProgress();
}

void BlockChecker::tests(const engine::UnitPlace* barrier, uint32_t lanes, bool passes) {
  if (barrier != nullptr) units_.useBarrier(*barrier, std::countr_zero(lanes));
  spins_.forgetTest(requestingWave_);
  if (passes) return completions_.pass(barrier, lanes);
  if (barrier != nullptr)
    spins_.noteFailedTest(requestingWave_, *barrier,
                          completions_.hasMissedPhase(*barrier, std::countr_zero(lanes)));
}

void BlockChecker::clusterBarrierCompletes() {
  completions_.completeClusterBarrier();
  spins_.noteProgress();
}

uint64_t BlockChecker::accessMemory(const engine::Event& event, const CheckSite& site) {
  const ir::Operation& operation = event.operation;
  const bool perWave = operation.access.perWave;
  if (event.lanes == 0 && !perWave) return 0;
  const uint64_t lanes = !perWave ? event.lanes : std::max<uint64_t>(event.lanes & -event.lanes, 1);
  if (site.note) {
    readNote(event, site, *site.note);
    return lanes;
  }
  if (isNote(event, event.operand(0)[std::countr_zero(lanes)])) {
    readNotes(event, site);
    return lanes;
  }
  LaneAddresses addresses;
  Spread spread;
  spread.read(event.operand(0), lanes, operation.access.bytes(), addresses);
  uninitialized_.checkAddress(event);
  const uint64_t refused =
      bounds_.split(event, site, addresses, spread, lanes, waves_[event.wave].inHeapCall,
                    [&](const Access& access) { checkAccess(access); });
  for (size_t index = 0; refused != 0 && index < event.results.size(); ++index)
    forEachBit(refused, [&](unsigned lane) { event.result(index).set(lane, 0); });
  // The lanes of a warp move a matrix together, and need no __syncwarp afterwards.
  if (site.syncsLanes) ordering_.synchronise(event.wave, event.lanes, true);
  return refused;
}

void BlockChecker::checkAccess(const Access& access) {
  if (access.space == Space::Argument) return;
  if (access.region != nullptr && !access.region->allocation.writable) return;
  const unsigned wave = access.event.wave;
  if (access.region != nullptr && access.opcode() != Opcode::Store) spins_.noteGlobalRead();
  if (access.region != nullptr && access.region->isHeap &&
      (waves_[wave].inHeapCall & access.lanes) != 0)
    return;
  checkContents(access);
  accumulators_.access(access);
  if (access.space == Space::Local) return;
  if (access.writes()) bypasses_.store(wave, access.lanes, access.site);
  if (access.space == Space::Shared) {
    copies_.access(access);
    units_.access(access);
  }
  waits_.access(access);
  const bool maybeUnwanted = access.site.onlySelected && scene_.kernel.build.maySpeculate &&
                             strengthOf(access).order == ir::Order::Plain;
  if (maybeUnwanted) return selections_.keep(access);
  checkOrder(access);
  if (screen_ && access.opcode() == Opcode::Load && isQuiet(access))
    screen_->noteQuietLoad(access, bounds_.allowedAround(access));
}

/// Whether the checkers above do nothing with such a load, if it is in bounds and initialised.
bool BlockChecker::isQuiet(const Access& load) const {
  const ir::Access& how = load.event.operation.access;
  return !scene_.kernel.masksLanes() && strengthOf(load).order == ir::Order::Plain &&
         !load.site.seedsSwap && !load.site.syncsLanes && !load.site.isComputedWith &&
         how.space == load.space && how.unusedBytes == 0 && !how.perWave;
}

void BlockChecker::checkContents(const Access& access) {
  if (!screen_ || access.region == nullptr) return uninitialized_.access(access);
  if (access.opcode() != Opcode::Store) screen_->requireDefined(access);
  if (!access.writes()) return;
  part_->definesMemory |= access.region->contents && !access.region->contents->isAllDefined();
  if (uninitialized_.storesTaint(access)) scene_.giveUpTrial();
}

void BlockChecker::checkOrder(const Access& access) {
  const Meaning meaning = meaningOf(scene_.kernel, access, strengthOf(access));
  if (access.region != nullptr) {
    footprint_.add(access, touchOf(access, meaning));
    if (access.region->isHostVisible() && !hasSignalledHost_) signalHost(access, meaning);
  }
  screen_ ? screen_->access(access, meaning) : races_.access(access, meaning);
}

/// The host may be polling a flag, and then needs no other wait. A sum is no flag.
void BlockChecker::signalHost(const Access& access, const Meaning& meaning) {
  const Touch touch = touchOf(access, meaning);
  const bool releases = meaning.strength.order >= ir::Order::Release ||
                        access.event.operation.access.atomic == ir::AtomicKind::Exchange ||
                        ordering_.hasFenced(scene_.firstThread(access.event.wave, access.lanes));
  if (touch != Touch::Signals && (touch != Touch::Updates || !releases)) return;
  hasSignalledHost_ = true;
  screen_ ? scene_.giveUpTrial() : streams_.signalHost(state_.work);
}

Strength BlockChecker::strengthOf(const Access& access) const {
  const Strength noted = waves_[access.event.wave].strength;
  if (noted.order != ir::Order::Plain) return noted;
  const ir::Access& own = access.event.operation.access;
  return {own.order, own.scope};
}

bool BlockChecker::isNote(const engine::Event& event, uint64_t address) const {
  return Note::isAt(address) && event.operation.opcode == Opcode::Store &&
         event.operation.access.bytes() == 16 &&
         (Note::at(address).kind == NoteKind::Instrumented ||
          Note::at(address).kind == NoteKind::Debug || scene_.kernel.build.forCheck);
}

/// The optimiser may have merged the notes of two paths into one store.
void BlockChecker::readNotes(const engine::Event& event, const CheckSite& site) {
  if (event.operation.operands[0].shape == ir::Shape::PerWave)
    return readNote(event, site, Note::at(event.operand(0)[0]));
  LaneAddresses addresses;
  Spread spread;
  spread.read(event.operand(0), event.lanes, 1, addresses);
  if (spread.isUniform()) return readNote(event, site, Note::at(spread.lowest));
  for (uint64_t left = event.lanes; left != 0;) {
    const uint64_t address = addresses[std::countr_zero(left)];
    engine::Event part = event;
    part.lanes = 0;
    for (unsigned lane = 0; lane < scene_.waveSize; ++lane)
      part.lanes |= uint64_t{addresses[lane] == address} << lane;
    part.lanes &= left;
    left &= ~part.lanes;
    readNote(part, site, Note::at(address));
  }
}

void BlockChecker::readNote(const engine::Event& event, const CheckSite& site, Note note) {
  const auto words = [&](unsigned index) { return wordOf(event, index, scene_.waveSize); };
  const unsigned first = std::countr_zero(event.lanes);
  Wave& wave = waves_[event.wave];
  switch (note.kind) {
    case NoteKind::Instrumented:
      std::call_once(scene_.kernel.buildIsRead, [&] {
        scene_.kernel.build = {.forCheck = true,
                               .maySpeculate = (note.detail & Note::kOptimisedBefore) != 0,
                               .optimised = note.size != 0};
      });
      // The rest of the stack holds registers, of which many are never set.
      if (scene_.kernel.masksLanes()) uninitialized_.defineLocalMemory(event.wave);
      return;
    case NoteKind::SharedVariable:
      // One that is not constant may be those of several variables, merged.
      if (!isDeclared_[event.tag] &&
          bounds_.declareShared(words(0)[first], note, words(1)[first]) && screen_)
        screen_->forgetQuietLoads();
      isDeclared_[event.tag] = site.note && !event.operand(1).isPerLane() && site.function == 0;
      return;
    case NoteKind::LocalVariable:
    case NoteKind::LocalVariableEnds:
      return readVariableNote(event, note, words(0), words(1)[first]);
    case NoteKind::OutOfBounds:
    case NoteKind::OutOfRange:
      return bounds_.reportOverrun(event, event.lanes, note, words(0)[first], words(1)[first]);
    case NoteKind::Pointer:
      if (arePlainlyAtHome(event, note)) return;
      return bounds_.checkPointers(event, event.lanes, note, words(0), words(1));
    case NoteKind::BlockBarrier:
      return note.detail == Note::kNeedsAll ? barriers_.requireAll()
                                            : barriers_.announce(event, site);
    case NoteKind::HeapCallStarts:
    case NoteKind::HeapCallEnds: {
      const bool starts = note.kind == NoteKind::HeapCallStarts;
      const LaneAddresses addresses = words(0);
      const LaneAddresses sizes = words(1);
      wave.inHeapCall = starts ? wave.inHeapCall | event.lanes : wave.inHeapCall & ~event.lanes;
      return forEachBit(event.lanes, [&](unsigned lane) {
        const unsigned thread = scene_.threadOf(event.wave, lane);
        starts ? heap_.freeing(site.origin(), thread, addresses[lane])
               : heap_.allocated(site.origin(), thread, addresses[lane], sizes[lane]);
      });
    }
    case NoteKind::Fence:
      return ordering_.fence(event.wave, event.lanes, strengthIn(note).order,
                             strengthIn(note).scope);
    case NoteKind::Ordered:
      wave.strength = strengthIn(note);
      return;
    case NoteKind::LanesSynchronise:
      return warpFunctions_.synchronise(event);
    case NoteKind::Debug:
      return;
    case NoteKind::Members:
      return warpFunctions_.announce(event, site, note, words(0));
  }
}

bool BlockChecker::arePlainlyAtHome(const engine::Event& event, Note note) {
  if (event.lanes == 0) return true;
  const auto areAtHome = [&](const uint64_t* addresses, const uint64_t* bases, uint64_t base) {
    return (bases == nullptr || areAlignedWithin(bases, event.lanes, {base, 1}, 1)) &&
           bounds_.arePlainlyAtHome(event.lanes, note, addresses, base);
  };
  const unsigned first = std::countr_zero(event.lanes);
  if (const auto* addresses = event.operand(1).wordsIfOf<uint64_t>())
    return areAtHome(addresses, event.operand(2).wordsIfOf<uint64_t>(), event.operand(2)[first]);
  const LaneAddresses bases = wordOf(event, 1, scene_.waveSize);
  return areAtHome(wordOf(event, 0, scene_.waveSize).data(), bases.data(), bases[first]);
}

void BlockChecker::readVariableNote(const engine::Event& event, Note note,
                                    const LaneAddresses& offsets, uint64_t nameAddress) {
  forEachBit(event.lanes, [&](unsigned lane) {
    const unsigned thread = scene_.threadOf(event.wave, lane);
    if (note.kind == NoteKind::LocalVariableEnds)
      return bounds_.endLocal(thread, offsets[lane], note);
    bounds_.declareLocal(thread, offsets[lane], note, nameAddress);
    uninitialized_.undefineLocal(thread, offsets[lane], note.size);
  });
}

}  // namespace lockstep::check
