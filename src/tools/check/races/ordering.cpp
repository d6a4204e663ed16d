#include "tools/check/races/ordering.h"

#include <algorithm>
#include <utility>

#include "support/bits.h"

namespace lockstep::check {
namespace {

using ir::Order;

// The members after the threads. A clock that has any thread or wave of a block also has the block.
constexpr unsigned kFirstWave = 1024;
constexpr unsigned kWholeBlock = 2047;

bool acquires(Order order) { return order == Order::Acquire || order >= Order::AcquireRelease; }
bool releases(Order order) { return order >= Order::Release; }

}  // namespace

void Ordering::Thread::join(const Thread& other) {
  known.join(other.known);
  for (const Reach reach : {kBlock, kDevice}) {
    seen[reach].join(other.seen[reach]);
    released[reach].join(other.released[reach]);
  }
}

Ordering::Ordering(const Scene& scene, Releases& ofLaunch)
    : scene_(scene), ofLaunch_(ofLaunch), waves_(scene.waves) {}

void Ordering::beginBlock() {
  now_ = 1;
  barrierTime_ = 0;
  fencedSinceBarrier_ = false;
  std::ranges::fill(waves_, Wave{});
  threads_.clear();
  if (!ofBlock_.empty()) ofBlock_ = {};
  if (!flagsRead_.empty()) flagsRead_ = {};
}

/// At the end of time everything counts as ordered, which can only hide a race.
void Ordering::advance() { now_ += now_ != Stamp::kRunning - 1; }

bool Ordering::precedesInWave(const Stamp& stamp, unsigned thread) const {
  const Wave& wave = waves_[thread >> std::countr_zero(scene_.waveSize)];
  const unsigned lane = thread & (scene_.waveSize - 1);
  const unsigned other = stamp.thread & (scene_.waveSize - 1);
  if (stamp.time <= wave.syncTime) return true;
  if (!wave.laneTimes.empty() && stamp.time <= wave.laneTimes[lane][other]) return true;
  return !isWrite(stamp.kind) &&
         stamp.time <= std::min(wave.convergeTimes[lane], wave.convergeTimes[other]);
}

bool Ordering::covers(const Clock& clock, const Stamp& stamp) {
  if (clock.empty()) return false;
  if (clock != last_.clock || stamp.block != last_.party)
    last_ = {clock, stamp.block, clock.timeOf(partyOf(stamp.block, kWholeBlock))};
  if (!last_.time) return false;
  const auto reaches = [&](unsigned member) {
    return stamp.time <= clock.timeOf(partyOf(stamp.block, member)).value_or(0);
  };
  return stamp.time <= *last_.time || reaches(stamp.thread) ||
         reaches(kFirstWave + stamp.thread / scene_.waveSize);
}

bool Ordering::precedesButForFence(const Stamp& stamp, unsigned thread) {
  return !threads_.empty() && covers(threads_[thread].seen[kDevice], stamp);
}

bool Ordering::followsAtFlag(const Stamp& stamp, unsigned thread, uint64_t word) const {
  if (!flagsRead_.contains(word)) return false;
  const Clock& seen = threads_[thread].seen[kDevice];
  if (stamp.block == static_cast<uint32_t>(scene_.block) && !scene_.kernel.lanesInStep())
    return seen.timeOf(partyOf(stamp.block, stamp.thread)) > barrierTime_;
  return seen.timeOf(partyOf(stamp.block, kWholeBlock)).has_value();
}

Ordering::Thread& Ordering::stateOf(unsigned thread) {
  threads_.resize(scene_.threads);
  return threads_[thread];
}

Clock Ordering::knowledgeOfWave(unsigned wave) const {
  Clock clock(partyOf(scene_.block, kWholeBlock), barrierTime_);
  if (const uint32_t time = waves_[wave].syncTime; time > barrierTime_)
    clock.join({partyOf(scene_.block, kFirstWave + wave), time});
  return clock;
}

Clock Ordering::knowledgeOf(unsigned thread, Clock ofWave) {
  const Wave& wave = waves_[thread / scene_.waveSize];
  const unsigned lane = thread % scene_.waveSize;
  const uint32_t common = std::max(wave.syncTime, barrierTime_);
  for (unsigned other = 0; other < scene_.waveSize && wave.partialSyncTime > common; ++other) {
    if (const uint32_t time = wave.laneTimes[lane][other]; time > common)
      ofWave.join({partyOf(scene_.block, thread - lane + other), time});
  }
  if (!scene_.kernel.lanesInStep()) ofWave.join({partyOf(scene_.block, thread), now_});
  ofWave.join(stateOf(thread).known);
  return ofWave;
}

void Ordering::addTo(Thread& pooled, unsigned wave, uint64_t lanes) const {
  const Thread* previous = &pooled;
  forEachBit(lanes, [&](unsigned lane) {
    const Thread& thread = threads_[scene_.threadOf(wave, lane)];
    if (thread != *previous) pooled.join(thread);
    previous = &thread;
  });
}

void Ordering::passBarrier() {
  barrierTime_ = now_;
  advance();
  if (threads_.empty()) return;
  // If each thread has fenced its writes, one entry for the block says what one per thread would.
  const bool allFenced =
      std::exchange(fencedSinceBarrier_, false) &&
      std::ranges::all_of(waves_, [](const Wave& wave) { return wave.unfenced == 0; });
  if (allFenced) {
    for (Thread& thread : threads_) thread.released = {};
  }
  Thread pooled;
  for (unsigned wave = 0; wave < scene_.waves; ++wave) addTo(pooled, wave, scene_.lanesOf(wave));
  if (allFenced) {
    Clock everything(partyOf(scene_.block, kWholeBlock), barrierTime_);
    everything.join(pooled.known);
    pooled.released = {everything, everything};
  }
  std::ranges::fill(threads_, pooled);
}

Clock Ordering::knowledgeAtBarrier(unsigned wave, uint64_t lanes) {
  threads_.resize(scene_.threads);
  Thread pooled;
  addTo(pooled, wave, lanes);
  pooled.known.join({partyOf(scene_.block, kWholeBlock), barrierTime_});
  pooled.known.join({partyOf(scene_.block, kFirstWave + wave), now_});
  advance();
  return pooled.known;
}

Clock Ordering::release(unsigned wave, uint64_t lanes) {
  if (lanes == scene_.lanesOf(wave)) return knowledgeAtBarrier(wave, lanes);
  Clock clock = knowledgeOfWave(wave);
  forEachBit(lanes,
             [&](unsigned lane) { clock = knowledgeOf(scene_.threadOf(wave, lane), clock); });
  advance();
  return clock;
}

void Ordering::acquire(unsigned wave, uint64_t lanes, const Clock& clock) {
  if (clock.empty()) return;
  // Neighbours mostly know the same, and then go on sharing one tree.
  Clock before;
  Clock after = clock;
  forEachBit(lanes, [&](unsigned lane) {
    Clock& known = stateOf(scene_.threadOf(wave, lane)).known;
    if (known != before) {
      before = after = known;
      after.join(clock);
    }
    known = after;
  });
}

bool Ordering::knows(unsigned thread, uint64_t party, uint32_t time) {
  if (threads_.empty()) return false;
  const Clock& known = threads_[thread].known;
  if (known != lastOfUnit_.clock || party != lastOfUnit_.party)
    lastOfUnit_ = {known, party, known.timeOf(party)};
  return lastOfUnit_.time >= time;
}

Clock Ordering::knowledgeOfBlock() const {
  Thread pooled;
  for (unsigned wave = 0; wave < scene_.waves && !threads_.empty(); ++wave)
    addTo(pooled, wave, scene_.lanesOf(wave));
  pooled.known.join(pooled.seen[kDevice]);
  return pooled.known;
}

void Ordering::passBarrier(std::span<const Arrival> arrivals) {
  Thread pooled;
  for (const auto& [wave, lanes, waits, knowledge] : arrivals) {
    pooled.known.join(waits ? knowledgeAtBarrier(wave, lanes) : knowledge);
    if (waits) addTo(pooled, wave, lanes);
  }
  for (const Arrival& arrival : arrivals) {
    forEachBit(arrival.waits ? arrival.lanes : 0,
               [&](unsigned lane) { threads_[scene_.threadOf(arrival.wave, lane)] = pooled; });
  }
}

void Ordering::synchronise(unsigned wave, uint64_t lanes, bool wholeWave) {
  Wave& state = waves_[wave];
  if (wholeWave) {
    state.syncTime = now_;
  } else {
    state.partialSyncTime = now_;
    state.laneTimes.resize(scene_.waveSize);
    std::array<uint32_t, 64> times{};
    forEachBit(lanes, [&](unsigned lane) {
      for (unsigned other = 0; other < times.size(); ++other)
        times[other] = std::max(times[other], state.laneTimes[lane][other]);
      times[lane] = now_;
    });
    forEachBit(lanes, [&](unsigned lane) { state.laneTimes[lane] = times; });
  }
  advance();
  if (threads_.empty()) return;
  Thread pooled;
  addTo(pooled, wave, lanes);
  forEachBit(lanes, [&](unsigned lane) { threads_[scene_.threadOf(wave, lane)] = pooled; });
}

void Ordering::converge(unsigned wave, uint64_t lanes) {
  forEachBit(lanes, [&](unsigned lane) { waves_[wave].convergeTimes[lane] = now_; });
  advance();
}

void Ordering::fence(unsigned wave, uint64_t lanes, Order order, ir::Scope scope) {
  if (scope == ir::Scope::Wave || lanes == 0) return;
  const Reach reach = scope == ir::Scope::Block ? kBlock : kDevice;
  const Clock ofWave = knowledgeOfWave(wave);
  forEachBit(lanes, [&](unsigned lane) {
    const unsigned index = scene_.threadOf(wave, lane);
    Thread& thread = stateOf(index);
    if (acquires(order)) thread.known.join(thread.seen[reach]);
    if (releases(order))
      thread.released[reach] = thread.released[kBlock] = knowledgeOf(index, ofWave);
  });
  if (releases(order) && reach == kDevice) {
    waves_[wave].unfenced &= ~lanes;
    fencedSinceBarrier_ = true;
  }
  advance();
}

void Ordering::observe(unsigned thread, uint64_t address, unsigned bytes, Order order,
                       ir::Scope scope) {
  const auto take = [&](const Releases& releases, bool inBlock) {
    const auto found = releases.empty() ? releases.end() : releases.find(address);
    if (found == releases.end()) return;
    flagsRead_.insert(address / 4);
    if (bytes == 8) flagsRead_.insert(address / 4 + 1);
    Thread& state = stateOf(thread);
    state.seen[kDevice].join(found->second);
    if (inBlock) state.seen[kBlock].join(found->second);
    if (acquires(order)) state.known.join(found->second);
  };
  take(ofBlock_, true);
  if (scope > ir::Scope::Block) take(ofLaunch_, false);
}

void Ordering::publish(unsigned thread, uint64_t address, Order order, ir::Scope scope,
                       bool replaces) {
  std::array<Clock, 2> clocks;
  if (!threads_.empty()) clocks = threads_[thread].released;
  if (releases(order)) {
    clocks.fill(knowledgeOf(thread, knowledgeOfWave(thread / scene_.waveSize)));
  }
  const auto give = [&](Releases& releases, const Clock& clock) {
    if (!clock.empty()) {
      replaces ? void(releases[address] = clock) : releases[address].join(clock);
    } else if (replaces && !releases.empty()) {
      releases.erase(address);
    }
  };
  give(ofBlock_, clocks[kBlock]);
  if (scope > ir::Scope::Block) give(ofLaunch_, clocks[kDevice]);
}

}  // namespace lockstep::check
