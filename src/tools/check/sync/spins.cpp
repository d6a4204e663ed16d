#include "tools/check/sync/spins.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <ranges>
#include <utility>

#include "support/bits.h"

namespace lockstep::check {
namespace {

using namespace std::chrono_literals;
using ir::Opcode;

constexpr uint64_t kRepeatsToCircle = 3;
constexpr size_t kLongestCircle = 64;
/// Tracing is slow, so a block that is getting somewhere is left alone for a while.
constexpr unsigned kNovelTurnsToPause = 2 * kLongestCircle;

// How long everything must go in circles, by who could still end it.
constexpr auto kIfNobodyCan = 200ms;
constexpr auto kIfBlocksCanStart = 2s;
constexpr auto kIfOnlyExitsRepeat = 5s;
constexpr auto kIfAnotherHostThreadCan = 10s;
constexpr auto kIfHostIsBusy = 30s;

/// The threads of the process, but for those that never run its code.
int countHostThreads() {
  constexpr std::string_view kOwn[] = {"lockstep worker", "lockstep watch", "lockstep jit",
                                       "lockstep-guard"};
  int count = 0;
  std::error_code ignored;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task", ignored)) {
    std::string name;
    std::getline(std::ifstream(task.path() / "comm"), name);
    count += std::ranges::count(kOwn, name) == 0;
  }
  return count;
}

bool spins(const engine::Standstill& at) { return at.operation->opcode == Opcode::Jump; }

bool isRequest(const ir::Operation& operation, ir::Unit unit) {
  return operation.opcode == Opcode::Unit && operation.access.unit == unit;
}

std::string describeNeeds(ir::BarrierWord word) {
  const uint64_t pending = word.pending;
  const int64_t bytes = word.bytes;
  std::string arrivals =
      fmt::format("still expects {} of its {} arrivals", pending, uint64_t{word.expected});
  if (bytes == 0) return arrivals;
  const std::string count = bytes > 0
                                ? fmt::format("still expects {} bytes", bytes)
                                : fmt::format("has had {} bytes more than it expects", -bytes);
  return pending == 0 ? count : arrivals + ", and " + count;
}

}  // namespace

void Spins::noteFailedTest(unsigned wave, const engine::UnitPlace& barrier, bool missedPhase) {
  Awaited& awaited = awaited_[wave].emplace();
  awaited.offset = barrier.address;
  awaited.missedPhase = missedPhase;
  std::memcpy(&awaited.word, barrier.block->shared + barrier.address, sizeof awaited.word);
}

const Spins::Awaited* Spins::awaitedAt(const engine::Standstill& at) const {
  return spins(at) && awaited_[at.wave] ? &*awaited_[at.wave] : nullptr;
}

int Spins::remoteness(const engine::Standstill& at) const {
  if (const Awaited* awaited = awaitedAt(at))
    return awaited->word.bytes != 0 && awaited->word.pending == 0 ? 0 : 1;
  return spins(at) && !isRequest(scene_.kernel.plan.pollOf(*at.operation), ir::Unit::TestCluster)
             ? 1
             : 2;
}

std::string Spins::activityAt(const engine::Standstill& at) const {
  const ir::Operation& poll = scene_.kernel.plan.pollOf(*at.operation);
  if (const Awaited* awaited = awaitedAt(at)) {
    return fmt::format("waiting for the phase of parity {} of the mbarrier at offset {}, which {}",
                       uint64_t{awaited->word.phase}, awaited->offset,
                       describeNeeds(awaited->word));
  }
  return isRequest(poll, ir::Unit::TestCluster)       ? "waiting at this cluster barrier"
         : isRequest(poll, ir::Unit::AllocateColumns) ? "waiting for free columns of tensor memory"
         : poll.opcode == Opcode::Barrier             ? "waiting at this barrier"
         : poll.opcode == Opcode::Meet                ? "waiting at this warp function"
                                                      : "going round this loop";
}

void Spins::reportDeadlock(std::span<const engine::Standstill> standstills) const {
  std::vector<engine::Standstill> sorted(standstills.begin(), standstills.end());
  std::ranges::sort(sorted, {}, [&](const engine::Standstill& at) {
    return std::tuple(remoteness(at), !spins(at), at.wave, at.lanes);
  });
  const auto originOf = [&](const engine::Standstill& at) {
    return scene_.kernel.plan.pollOf(*at.operation).origin;
  };
  const engine::Standstill& first = sorted.front();
  scene_.report({FindingKind::Deadlock, originOf(first), 0}, 1, [&] {
    std::vector<FindingPlace> places;
    for (auto at = sorted.begin(); at != sorted.end();) {
      auto end = at + 1;
      while (end != sorted.end() && end->operation == at->operation && end->lanes == at->lanes &&
             end->wave == end[-1].wave + 1)
        ++end;
      std::string who = end == at + 1
                            ? fmt::format("{} {}", scene_.waveWord(), at->wave)
                            : fmt::format("{}s {}-{}", scene_.waveWord(), at->wave, end[-1].wave);
      if (at->lanes != scene_.lanesOf(at->wave)) who += ", " + describeLanes(at->lanes);
      places.push_back(scene_.place(originOf(*at), scene_.firstThread(at->wave, at->lanes),
                                    fmt::format("{}: {}", who, activityAt(*at))));
      at = end;
    }
    const FindingPlace loop =
        scene_.place(first.operation->origin, scene_.firstThread(first.wave, first.lanes),
                     "the loop repeats from here");
    if (loop.line != 0 && loop.line != places[0].line) places.push_back(loop);
    if (const Awaited* awaited = awaitedAt(first)) {
      std::string message = "this wait never ends: the mbarrier " + describeNeeds(awaited->word);
      if (awaited->missedPhase)
        message += fmt::format("; its phase of parity {} has ended with no wait for it",
                               awaited->word.phase ^ 1);
      return scene_.finding(std::move(message), std::move(places));
    }
    if (isRequest(scene_.kernel.plan.pollOf(*first.operation), ir::Unit::AllocateColumns))
      return scene_.finding("tensor memory has run out, and no thread will free any",
                            std::move(places));
    return scene_.finding(spins(first)
                              ? "this loop waits for something that no thread will do"
                              : "every thread of the block that has not exited waits for another",
                          std::move(places));
  });
}

Spins::~Spins() {
  if (!running_) return;
  --device_.runningBlocks;
  if (repeats_ >= kRepeatsToCircle && !scene_.launch.control->fault() && !onlyExitsRepeat_) {
    reportDeadlock(standstills_);
  }
  device_.note();
}

void Spins::beginBlock() {
  running_ = true;
  tracing_ = false;
  std::ranges::fill(awaited_, std::nullopt);
  turns_ = repeats_ = 0;
  nextTrace_ = 2;
  ++device_.runningBlocks;
  --device_.unstartedBlocks;
  device_.note();
}

void Spins::endBlock() {
  running_ = false;
  --device_.runningBlocks;
  device_.note();
}

void Spins::trace(const engine::Event& event, const CheckSite& site) {
  const engine::Row values = event.operand(0);
  const bool perWave = event.operation.operands[0].shape == ir::Shape::PerWave;
  uint64_t hash = event.tag;
  const auto mix = [](uint64_t& into, uint64_t value) {
    into = std::rotl(into ^ value, 23) * 0x9e3779b97f4a7c15;
  };
  forEachBit(perWave ? 1 : event.lanes, [&](unsigned lane) { mix(hash, values[lane]); });
  mix(branches_.hash, hash);
  if (site.decidesExit) mix(exits_.hash, hash);
}

bool Spins::Circle::closeTurn() {
  if (earlier.size() > kLongestCircle) earlier.clear();
  return !earlier.insert(std::exchange(hash, 0)).second;
}

void Spins::yielded(std::span<const engine::Standstill> standstills) {
  ++turns_;
  const bool branchesRepeat = tracing_ && branches_.closeTurn();
  const bool exitsRepeat = tracing_ && exits_.closeTurn();
  if (!branchesRepeat && !exitsRepeat) {
    repeats_ = 0;
    device_.note();
    if (tracing_ && ++novelTurns_ == kNovelTurnsToPause) nextTrace_ = 2 * turns_;
    if (!tracing_) {
      branches_ = exits_ = {};
      novelTurns_ = 0;
    }
    tracing_ = turns_ >= nextTrace_;
    readsGlobalMemory_ = false;
    return;
  }
  novelTurns_ = 0;
  onlyExitsRepeat_ = !branchesRepeat;
  standstills_.assign(standstills.begin(), standstills.end());
  if (std::exchange(epoch_, device_.epoch) != device_.epoch) repeats_ = 0;
  if (++repeats_ == kRepeatsToCircle && ++device_.circlingBlocks == device_.runningBlocks)
    device_.allCirclingSince = DeviceProgress::Clock::now();
  if (repeats_ < kRepeatsToCircle || device_.circlingBlocks != device_.runningBlocks ||
      !hasWaitedLongEnough())
    return;

  reportDeadlock(standstills);
  const engine::Standstill& first = standstills.front();
  scene_.launch.control->report({.kind = engine::FaultKind::Deadlock,
                                 .block = scene_.block,
                                 .thread = scene_.firstThread(first.wave, first.lanes),
                                 .origin = first.operation->origin});
}

bool Spins::hasWaitedLongEnough() const {
  const auto waited = DeviceProgress::Clock::now() - device_.allCirclingSince;
  if (waited < kIfNobodyCan || (onlyExitsRepeat_ && waited < kIfOnlyExitsRepeat)) return false;
  // Of a cluster's blocks, the one nearest to the cause is to speak.
  const auto ranks = std::views::transform(
      standstills_, [&](const engine::Standstill& at) { return remoteness(at); });
  if (scene_.launch.cluster.volume() > 1 && waited < (1 + std::ranges::min(ranks)) * kIfNobodyCan)
    return false;
  if (!readsGlobalMemory_) return true;
  if (device_.unstartedBlocks != 0 && waited < kIfBlocksCanStart) return false;
  const int waiting = device_.waitingHostThreads;
  if (waiting == 0) return waited >= kIfHostIsBusy;
  return waited >= kIfAnotherHostThreadCan || countHostThreads() == waiting;
}

}  // namespace lockstep::check
