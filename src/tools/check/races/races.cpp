#include "tools/check/races/races.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>

namespace lockstep::check {
namespace {

using enum AccessKind;
using ir::Opcode;
using ir::Order;
using ir::Space;

/// Five layers keep all shadow memory below 16 times the global memory that is touched.
constexpr unsigned kGlobalLayers = 5;
constexpr unsigned kSharedLayers = 12;
/// Unordered accesses of one kind to the same bytes.
constexpr unsigned kGlobalPeers = 3;
constexpr unsigned kSharedPeers = 6;

bool isAtomic(AccessKind kind) { return kind != Read && kind != Write && kind != Overwritten; }
bool isForBlock(AccessKind kind) { return kind == BlockAtomicRead || kind == BlockAtomicWrite; }

/// Whether whatever conflicts with `old` also conflicts with `now`.
bool subsumes(AccessKind now, AccessKind old) {
  if (old == Overwritten) return false;
  return now == old || now == Write || (now == Read && !isWrite(old)) ||
         (now >= Signal && (old == AtomicRead || old == AtomicWrite || old == Signal));
}

/// Greatest for threads of different blocks, and least for neighbouring lanes.
unsigned distance(const Stamp& a, const Stamp& b) {
  return a.block != b.block ? 11 : std::bit_width(static_cast<unsigned>(a.thread ^ b.thread));
}

uint64_t genericAddress(const Access& access, unsigned lane) {
  return access.addresses[lane] + (access.holder != nullptr ? access.holder->base : 0);
}

/// Where to put a stamp that has two peers or more, if it adds anything to them.
[[gnu::always_inline]] inline Stamp* placeAmongPeers(std::span<Stamp*> peers, const Stamp& now,
                                                     unsigned most, bool& wanted) {
  unsigned widest = 0;
  size_t far = 1;
  bool knownPlace = peers[0]->place == now.place;
  for (size_t index = 1; index < peers.size(); ++index) {
    knownPlace |= peers[index]->place == now.place;
    if (const unsigned apart = distance(*peers[0], *peers[index]); apart > widest) {
      widest = apart;
      far = index;
    }
  }
  const bool widens = distance(*peers[0], now) > widest;
  wanted = !knownPlace && peers.size() < most;
  if (wanted || !widens) return nullptr;
  const auto samePlace = std::find_if(peers.begin() + 1, peers.end(),
                                      [&](const Stamp* peer) { return peer->place == now.place; });
  return samePlace != peers.end() ? *samePlace : peers[far];
}

}  // namespace

Races::Races(const Scene& scene, const Bounds& bounds, Ordering& ordering, History& global)
    : scene_(scene),
      bounds_(bounds),
      ordering_(ordering),
      global_(global),
      inCluster_(scene.launch.cluster.volume() > 1),
      broadcasts_(scene.waves),
      storingLanes_(scene.kernel.plan.places() * scene.waves) {}

void Races::beginBlock() {
  std::ranges::fill(broadcasts_, std::array<Broadcast, 4>{});
  std::ranges::fill(storingLanes_, 0);
}

void Races::endBlock() {
  for (const auto& [key, race] : doubtful_) {
    if (wasUsed(race.read())) tell(race);
  }
  doubtful_.clear();
}

void Races::access(const Access& access, const Meaning& meaning) {
  const unsigned wave = access.event.wave;
  const bool inStep = scene_.kernel.lanesInStep();
  if (access.writes())
    storingLanes_[size_t{access.site.place} * scene_.waves + wave] |= access.lanes;
  if (access.writes() && access.space == Space::Global)
    ordering_.noteGlobalWrite(wave, access.lanes);
  if (inStep && meaning.publishes) ordering_.synchronise(wave, access.lanes, true);
  const uint64_t lanes = access.lanes & ~lanesReadingBack(access);
  const uint64_t late =
      access.opcode() == Opcode::Atomic ? scene_.launch.lateLanesIn(scene_.block) : 0;
  for (const uint64_t some : {lanes & ~late, lanes & late}) {
    access.space == Space::Shared ? checkLanes<true>(access, some, meaning)
                                  : checkLanes<false>(access, some, meaning);
  }
  if (inStep) {
    ordering_.synchronise(wave, scene_.lanesOf(wave), true);
  } else if (meaning.publishes) {
    ordering_.advance();
  }
}

/// If such a read races with a write, then so did the store, unless that wrote the same value.
uint64_t Races::lanesReadingBack(const Access& access) {
  const unsigned bytes = access.bytes();
  const unsigned first = std::countr_zero(access.lanes);
  const unsigned last = std::bit_width(access.lanes) - 1;
  if (access.addresses[first] != access.addresses[last] || bytes > 8) return 0;
  const auto allLanes = [&](auto same) {
    bool all = true;
    forEachBit(access.lanes, [&](unsigned lane) {
      all &= access.addresses[lane] == access.addresses[first] && same(lane);
    });
    return all;
  };
  const uint64_t address = genericAddress(access, first);
  const unsigned compared = std::min(bytes, 4U);
  std::array<Broadcast, 4>& known = broadcasts_[access.event.wave];
  if (access.opcode() == Opcode::Store && first != last) {
    const uint32_t value = access.storedBytes(first, 0, compared);
    if (!allLanes([&](unsigned lane) { return access.storedBytes(lane, 0, compared) == value; }))
      return 0;
    std::shift_right(known.begin(), known.end(), 1);
    known[0] = {address, access.lanes, ordering_.barrierTime(), value};
  }
  const auto found = std::ranges::find(known, address, &Broadcast::address);
  const bool readsBack = access.opcode() == Opcode::Load && found != known.end() &&
                         found->time == ordering_.barrierTime() &&
                         found->value == access.heldBytes(access.addresses[first], compared) &&
                         allLanes([](unsigned) { return true; });
  return readsBack ? found->lanes : 0;
}

template <bool Shared>
void Races::checkLanes(const Access& access, uint64_t lanes, Meaning meaning) {
  const unsigned bytes = access.bytes();
  const auto [order, scope] = meaning.strength;
  const ir::Scope reach = Shared && !inCluster_ ? ir::Scope::Block : scope;
  const bool mayBeNarrow = access.opcode() == Opcode::Atomic && access.site.mayBeWidened();
  const bool maySignal = meaning.kind == Write && order == Order::Volatile;
  Stamp stamp{.block = static_cast<uint32_t>(scene_.block),
              .time = ordering_.now(),
              .kind = meaning.kind,
              .place = access.site.place};

  uint64_t settled = ~uint64_t{0};  // An address that the last lane found safe for the whole block.
  while (lanes != 0) {
    const unsigned lane = std::countr_zero(lanes);
    lanes &= lanes - 1;
    const uint64_t address = access.addresses[lane];
    const unsigned thread = scene_.threadOf(access.event.wave, lane);
    if (meaning.observes)
      ordering_.observe(thread, genericAddress(access, lane), bytes, order, reach);
    // Of a run of lanes that read one place, the first and the last stand for all.
    if (address == settled && lanes != 0 && access.addresses[std::countr_zero(lanes)] == address)
      continue;
    if (maySignal) stamp.kind = ordering_.hasFenced(thread) ? Signal : Write;
    stamp.thread = thread;
    bool safe = !isWrite(meaning.kind);
    stamp.bytes = 0xf;
    uint64_t unused = access.event.operation.access.unusedBytes;
    if (mayBeNarrow) {
      const unsigned changed = access.changedBytes(lane);
      stamp.kind = changed != 0               ? meaning.kind
                   : isForBlock(meaning.kind) ? BlockAtomicRead
                                              : AtomicRead;
      unused = changed != 0 ? ~changed & 0xf : 0;
    }
    const bool isOneWord = bytes == 4 && address % 4 == 0 && unused == 0;
    if (meaning.isChecked &&
        !(isOneWord && recordIfFirst<Shared>(access.holder, address / 4, stamp))) {
      forEachWord(address, bytes, [&](uint64_t word, unsigned mask) __attribute__((always_inline)) {
        stamp.bytes =
            unused == 0 ? mask : mask & ~(unused << address % 4 >> 4 * (word - address / 4));
        if (stamp.bytes != 0)
          safe &= visit<Shared>({&access, access.site, access.holder, meaning, lane, word, stamp});
      });
    }
    settled = safe ? address : ~uint64_t{0};
    if (meaning.publishes)
      ordering_.publish(thread, genericAddress(access, lane), order, reach,
                        access.opcode() == Opcode::Store);
  }
}

/// The common case of visit(): nothing else is known of the word.
template <bool Shared>
[[gnu::always_inline]] inline bool Races::recordIfFirst(BlockShadow* holder, uint64_t word,
                                                        const Stamp& now) {
  History::Layer& first = (Shared ? holder->accesses : global_).pageOf(word);
  const unsigned index = word % History::kPageWords;
  for (const History::Layer* layer = &first; layer != nullptr; layer = layer->next) {
    const Stamp& old = layer->stamps[index];
    if (old.bytes != 0 && !(Shared && isStale(old))) return false;
  }
  first.stamps[index] = now;
  return true;
}

template <bool Shared>
[[gnu::always_inline]] inline bool Races::visit(const Visit& visit) {
  History& history = Shared ? visit.holder->accesses : global_;
  const Stamp now = visit.stamp;
  const unsigned index = visit.word % History::kPageWords;
  std::array<Stamp*, kSharedLayers> peers;
  unsigned peerCount = 0;
  unsigned layers = 0;
  Stamp* vacant = nullptr;
  Stamp* leastUseful = nullptr;
  bool safe = true;
  History::Layer* layer = &history.pageOf(visit.word);
  for (;; layer = layer->next) {
    Stamp& old = layer->stamps[index];
    ++layers;
    if (Shared && isStale(old)) old.bytes = 0;
    if ((old.bytes & now.bytes) != 0) {
      const bool ordered = ordering_.precedes(old, now.thread);
      if (isWrite(old.kind) || isWrite(now.kind)) {
        safe &= old.block == now.block && ordering_.isPast(old);
        compare(visit, old, ordered);
      }
      if (ordered && subsumes(now.kind, old.kind)) {
        old.bytes &= ~now.bytes;
      } else if (old.kind == now.kind && (now.bytes & ~old.bytes) == 0) {
        peers[peerCount++] = &old;
      }
    }
    if (old.bytes == 0 && vacant == nullptr) vacant = &old;
    if (leastUseful == nullptr || !isWrite(old.kind) || old.kind == Overwritten) leastUseful = &old;
    if (layer->next == nullptr) break;
  }

  if (peerCount >= 2) {
    bool wanted = false;
    if (Stamp* replaced = placeAmongPeers({peers.data(), peerCount}, now,
                                          Shared ? kSharedPeers : kGlobalPeers, wanted))
      *replaced = now;
    if (!wanted) return safe;
  }
  if (vacant == nullptr && layers < (Shared ? kSharedLayers : kGlobalLayers))
    vacant = &(layer->next = history.newLayer())->stamps[index];
  *(vacant != nullptr ? vacant : leastUseful) = now;
  return safe;
}

void Races::compare(const Visit& visit, Stamp& old, bool ordered) {
  const AccessKind kind = visit.stamp.kind;
  const bool bothStore =
      (kind == Write || kind == Signal) && (old.kind == Write || old.kind == Signal);
  const bool same = bothStore && storesSameValue(visit, old);
  if (!ordered && !same && conflicts(visit, old) && !isExcused(visit, old)) report(visit, old);
  if (old.kind == Signal && visit.meaning.observes && !readsData(visit) && kind != Signal) {
    old.kind = AtomicWrite;
  } else if (kind == Write && old.kind == Overwritten && ordered) {
    old.bytes &= ~visit.stamp.bytes;
  } else if (kind == Write && old.kind == Write && !same && (old.bytes & ~visit.stamp.bytes) == 0) {
    old.kind = Overwritten;
  }
}

bool Races::readsData(const Visit& visit) const {
  const CheckSite& site = visit.site;
  return visit.meaning.strength.order == Order::Volatile && !isWrite(visit.stamp.kind) &&
         !site.decides && !site.precedesFence && scene_.kernel.build.optimised;
}

bool Races::conflicts(const Visit& visit, const Stamp& old) const {
  const Stamp& now = visit.stamp;
  if (visit.meaning.completesCopy) return !isWrite(old.kind);
  if (isAtomic(now.kind) && isAtomic(old.kind)) {
    if (old.block != now.block && (isForBlock(now.kind) || isForBlock(old.kind))) return true;
    // A flag has one writer at a time, and is read in order to decide something.
    return old.kind == Signal && (now.kind == Signal || readsData(visit)) &&
           !scene_.kernel.lanesInStep();
  }
  const CheckedKernel& kernel = scene_.kernel;
  if (kernel.build.optimised && !kernel.plan.hasHiddenSeeds()) return true;
  const auto swaps = [&](const Stamp& stamp) {
    const ir::Operation& operation = *kernel.plan.siteAtPlace(stamp.place).operation;
    return operation.opcode == Opcode::Atomic &&
           operation.access.atomic == ir::AtomicKind::CompareExchange;
  };
  return !(now.kind == Read && swaps(old)) && !(old.kind == Read && swaps(now));
}

/// A widened atomic reads all of its word, but does nothing with its neighbours' bytes.
bool Races::isBesideNarrowAtomic(const Stamp& plain, const Stamp& atomic) const {
  const Plan& plan = scene_.kernel.plan;
  return isAtomic(atomic.kind) && !isWrite(atomic.kind) &&
         plan.siteAtPlace(atomic.place).mayBeWidened() && plain.bytes != 0xf;
}

/// Another wave has the same result if one of these lanes has rounded it as that wave did.
bool Races::storesOneReduction(const Visit& visit, const Stamp& old) const {
  const Stamp& now = visit.stamp;
  if (visit.access == nullptr || now.kind != Write || old.place != now.place ||
      old.block != now.block || scene_.kernel.build.forCheck ||
      !valueFlow().storesReduction(now.place))
    return false;
  if ((old.thread ^ now.thread) < scene_.waveSize && old.time == now.time) return true;
  const Access& access = *visit.access;
  const uint64_t address = access.addresses[visit.lane];
  const uint64_t start = std::max(visit.word * 4, address);
  const unsigned count = std::popcount<unsigned>(now.bytes);
  bool agrees = false;
  forEachBit(access.lanes, [&](unsigned lane) {
    agrees |= access.addresses[lane] == address &&
              access.storedBytes(lane, start - address, count) == access.heldBytes(start, count);
  });
  return agrees;
}

const ValueFlow& Races::valueFlow() const {
  CheckedKernel& kernel = scene_.kernel;
  return kernel.valueFlow ? *kernel.valueFlow
                          : kernel.valueFlow.emplace(kernel.program, kernel.plan);
}

/// What CUDA's guide does in the last block to arrive, with no fence of that block's own: it reads
/// the others' results through volatile pointers, and resets the counter with a plain store.
bool Races::isExcused(const Visit& visit, const Stamp& old) {
  const Stamp& now = visit.stamp;
  if (storesOneReduction(visit, old) || isBesideNarrowAtomic(now, old) ||
      isBesideNarrowAtomic(old, now))
    return true;
  if (visit.meaning.bypassesCache && ordering_.precedesButForFence(old, now.thread)) return true;
  return now.kind == Write && isAtomic(old.kind) &&
         ordering_.followsAtFlag(
             old, now.thread, visit.word + (visit.holder != nullptr ? visit.holder->base / 4 : 0));
}

bool Races::storesSameValue(const Visit& visit, const Stamp& old) const {
  if (visit.access == nullptr) return visit.meaning.completesCopy;
  const Access& access = *visit.access;
  const unsigned common = old.bytes & visit.stamp.bytes;
  const uint64_t start = visit.word * 4 + std::countr_zero(common);
  const unsigned count = std::bit_width(common) - std::countr_zero(common);
  const bool isOwnBlock = old.block == visit.stamp.block;
  return access.storesSameValue(
      visit.lane, start, count,
      isOwnBlock ? old.thread - (visit.stamp.thread - visit.lane) : visit.lane);
}

Stamp Races::stampOf(const CheckSite& site, unsigned thread, AccessKind kind) const {
  return {static_cast<uint32_t>(scene_.block), ordering_.now(), 0xf, kind, thread, site.place};
}

FindingPlace Races::placeOf(const Stamp& stamp, std::string role) const {
  return scene_.placeInBlock(scene_.kernel.plan.siteAtPlace(stamp.place).origin(), stamp.block,
                             stamp.thread, std::move(role));
}

void Races::completeCopy(const CheckSite& site, unsigned thread, uint32_t offset, unsigned bytes) {
  const Meaning meaning{.kind = Write, .completesCopy = true};
  Stamp stamp = stampOf(site, thread, Write);
  forEachWord(offset, bytes, [&](uint64_t word, unsigned mask) {
    stamp.bytes = mask;
    visit<true>({nullptr, site, scene_.shadow, meaning, 0, word, stamp});
  });
}

void Races::accessGlobalForUnit(const CheckSite& site, unsigned thread, AccessKind kind,
                                uint64_t address, uint32_t bytes) {
  // Its reads come from L2, as volatile ones do.
  const Meaning meaning{.kind = kind, .bypassesCache = true};
  Stamp stamp = stampOf(site, thread, kind);
  if (isWrite(kind)) stamp.time = Stamp::kRunning;
  forEachWord(address, bytes, [&](uint64_t word, unsigned mask) {
    stamp.bytes = mask;
    if (!recordIfFirst<false>(nullptr, word, stamp))
      visit<false>({nullptr, site, nullptr, meaning, 0, word, stamp});
  });
}

void Races::completeUnitWrite(unsigned thread, uint64_t address, uint32_t bytes) {
  ordering_.noteGlobalWrite(thread / scene_.waveSize, uint64_t{1} << thread % scene_.waveSize);
  global_.forEachStamp(address, bytes, [&](Stamp& stamp, uint64_t /*word*/, unsigned /*mask*/) {
    if (stamp.time == Stamp::kRunning && stamp.thread == thread &&
        stamp.block == static_cast<uint32_t>(scene_.block))
      stamp.time = ordering_.now();
  });
}

void Races::accessSharedForUnit(const CheckSite& site, unsigned thread, AccessKind kind,
                                BlockShadow& holder, uint32_t offset, uint32_t bytes, bool isOver) {
  const Meaning meaning{.kind = kind};
  Stamp stamp = stampOf(site, thread, kind);
  if (isOver) {
    return forEachWord(offset, bytes, [&](uint64_t word, unsigned /*mask*/) {
      visit<true>({nullptr, site, &holder, meaning, 0, word, stamp});
    });
  }
  holder.accesses.forEachStamp(offset, bytes, [&](Stamp& old, uint64_t word, unsigned mask) {
    if (isStale(old) || !(isWrite(kind) || isWrite(old.kind))) return;
    stamp.bytes = mask;
    const Visit visit{nullptr, site, &holder, meaning, 0, word, stamp};
    if (!ordering_.precedes(old, thread) && conflicts(visit, old)) report(visit, old);
    if (kind == Write) old.bytes &= ~mask;
  });
}

std::optional<Stamp> Races::findThreadsWrite(uint64_t address, uint32_t bytes) {
  std::optional<Stamp> found;
  global_.forEachStamp(
      address, bytes, [&](const Stamp& stamp, uint64_t /*word*/, unsigned /*mask*/) {
        if (isWrite(stamp.kind) &&
            scene_.kernel.plan.siteAtPlace(stamp.place).operation->opcode != Opcode::Unit)
          found = stamp;
      });
  return found;
}

const char* Races::hintFor(const Visit& visit, const Stamp& old) {
  const Stamp& now = visit.stamp;
  if (isAtomic(now.kind) && isAtomic(old.kind) && (isForBlock(now.kind) || isForBlock(old.kind)))
    return "an atomic's scope is only its block";
  if (visit.holder != nullptr && old.block != now.block)
    return "no cluster barrier or wait for an mbarrier lies between them";
  if (old.time == Stamp::kRunning)
    return "no cp.async.bulk.wait_group without .read lies between them";
  if (visit.meaning.completesCopy ||
      (isWrite(old.kind) &&
       scene_.kernel.plan.siteAtPlace(old.place).operation->access.isAsynchronous))
    return "the copy lasts until its thread's cp.async.wait_group, which must come before a "
           "barrier between them";
  if (ordering_.precedesButForFence(old, now.thread))
    return "this thread has seen the other's flag, but has made no fence since that reaches it";
  if (old.block != now.block) return "nothing orders the two blocks";
  if ((old.thread ^ now.thread) >= scene_.waveSize) return "no barrier lies between them";
  if (old.time == now.time && old.place == now.place && isWrite(now.kind))
    return "the lanes store different values";
  return "no __syncwarp or barrier lies between them";
}

[[gnu::noinline]] void Races::report(const Visit& visit, const Stamp& old) {
  const Stamp& now = visit.stamp;
  const Race race{&visit.site, visit.holder != nullptr ? Space::Shared : Space::Global,
                  visit.word,  now,
                  old,         hintFor(visit, old)};
  if (!mayBeHarmless(race)) return tell(race);
  const auto [entry, isNew] =
      doubtful_.try_emplace({now.place, old.place, race.read().thread}, race);
  if (!isNew) ++entry->second.count;
}

/// In a source, the read is there because its author wrote it.
bool Races::mayBeHarmless(const Race& race) const {
  const Stamp& read = race.read();
  if (scene_.kernel.build.forCheck || read.kind != Read || read.block != race.now.block ||
      scene_.kernel.plan.siteAtPlace(read.place).operation->opcode == Opcode::Unit)
    return false;
  return valueFlow().onlyFeedsStores(read.place) && !wasUsed(read);
}

bool Races::wasUsed(const Stamp& read) const {
  const unsigned wave = read.thread / scene_.waveSize;
  const uint64_t lane = uint64_t{1} << read.thread % scene_.waveSize;
  return std::ranges::any_of(valueFlow().storesOf(read.place), [&](const auto& store) {
    const uint64_t lanes = storingLanes_[size_t{store.place} * scene_.waves + wave];
    return (store.crossesLanes ? lanes : lanes & lane) != 0;
  });
}

void Races::tell(const Race& race) const {
  const Stamp& now = race.now;
  const Stamp& old = race.old;
  const unsigned nowPlace = now.place;
  const unsigned oldPlace = old.place;
  scene_.report({FindingKind::Race, nowPlace, oldPlace}, race.count, [&] {
    const CheckSite& site = *race.site;
    const CheckSite& other = scene_.kernel.plan.siteAtPlace(old.place);
    const unsigned common = old.bytes & now.bytes;
    const Diagnosis diagnosis =
        bounds_.locate(race.space, race.word * 4 + std::countr_zero(common), 1);
    const std::string earlier = describeAccess(other, isWrite(old.kind));
    const char* party = old.block != now.block                         ? "block"
                        : (old.thread ^ now.thread) >= scene_.waveSize ? scene_.waveWord()
                                                                       : "lane";
    const std::string whose =
        other.operation->opcode == Opcode::Unit ? "an earlier" : fmt::format("another {}'s", party);
    FindingRecord record = scene_.finding(
        fmt::format("{} {} races with {} {}: {}", describeAccess(site, isWrite(now.kind)),
                    diagnosis.where, whose, earlier, race.hint),
        {scene_.place(site.origin(), now.thread),
         placeOf(old, fmt::format("the other {} is here", earlier))},
        2);
    diagnosis.addHistory(record);
    return record;
  });
}

}  // namespace lockstep::check
