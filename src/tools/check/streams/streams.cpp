#include "tools/check/streams/streams.h"

#include <utility>

#include "tools/check/streams/conflicts.h"

namespace lockstep::check {
namespace {

using engine::WorkKind;

thread_local Work* currentWork = nullptr;
std::atomic<uint64_t> lastIdentity = 0;

}  // namespace

Work* Work::current() { return currentWork; }

void Work::requireBackup() {
  if (!backup) backup = std::make_unique<Backup>(streams_->spares_);
}

void Work::beginTurn() {
  const bool isFirst = !std::exchange(hasStarted_, true);
  if (isFirst) streams_->begin(*this);
  if (command->kind == WorkKind::HostFunction) return;
  currentWork = this;
  streams_->onTurn_(*this, isFirst);
}

void Work::endTurn(bool completes) {
  if (completes) streams_->end(*this);
  currentWork = nullptr;
}

Streams::Streams(Regions& regions, RecordSink sink, std::function<void(Work&, bool)> onTurn)
    : regions_(regions),
      sink_(std::move(sink)),
      onTurn_(std::move(onTurn)),
      identity_(++lastIdentity) {}

/// Streams and events outlive a tool, and the next one comes after all that they hold.
std::shared_ptr<Work> Streams::ownWork(const engine::WorkPointer& work) const {
  std::shared_ptr<Work> own = std::static_pointer_cast<Work>(work);
  return own && own->owner_ == identity_ ? own : nullptr;
}

engine::WorkPointer Streams::submit(const engine::WorkFacts& facts,
                                    std::span<const engine::WorkPointer> after) {
  const auto work = std::make_shared<Work>();
  work->streams_ = this;
  work->owner_ = identity_;
  work->mayPoll = facts.mayPoll;
  for (const engine::WorkPointer& earlier : after) work->after.push_back(ownWork(earlier));
  Work* const parent = Work::current();
  if (facts.kind != WorkKind::Marker) {
    work->command = std::make_shared<Command>(facts.kind, facts.stream,
                                              facts.caller != nullptr ? HostStack(*facts.caller)
                                              : parent != nullptr     ? parent->command->submittedBy
                                                                      : HostStack::capture());
    work->command->name = facts.name;
    work->command->acquires = facts.kind == WorkKind::ValueWait;
  }
  const std::scoped_lock lock(mutex_);
  if (work->command) unfinished_.insert(work->serial = ++latest_);
  timeline_.submit(*work, !work->command);
  if (parent == nullptr) return work;
  // A conditional node submits its body, and ends after it.
  work->clock.join(parent->clock);
  parent->isAwaited = true;
  parent->lastFed_ = work;
  return work;
}

void Streams::begin(Work& work) {
  const std::scoped_lock lock(mutex_);
  timeline_.start(work);
  const WorkKind kind = work.command->kind;
  // It may tell the other threads whatever it knows.
  if (kind == WorkKind::HostFunction) return learn(work);
  running_.push_back(&work);
  bool hasRivals = running_.size() > 1;
  timeline_.forEachRival(work, [&](const Trace& trace) { hasRivals |= isWrite(trace.touch()); });
  if (hasRivals && kind != WorkKind::Allocation) work.requireBackup();
  work.footprint.emplace(work.backup.get());
  if (kind != WorkKind::UnwatchedLaunch || !work.mayPoll) return;
  // Nobody can tell what it waits for.
  timeline_.follow(work, [](const Trace&) { return true; });
}

void Streams::end(Work& work) {
  const std::scoped_lock lock(mutex_);
  std::erase(running_, &work);
  unfinished_.erase(work.serial);
  if (const std::shared_ptr<Work> fed = std::exchange(work.lastFed_, nullptr))
    Timeline::follow(work, *fed);
  if (work.footprint) {
    staleRegions_.insert(work.footprint->hostRegions().begin(),
                         work.footprint->hostRegions().end());
    std::vector<Trace> traces = takeTraces(work);
    if (work.command->acquires) followFlags(work, traces);
    findRaces(work, traces);
    timeline_.record(work, std::move(traces));
  }
  work.isPlaced = true;
  work.footprint.reset();
  work.backup.reset();
  work.places.clear();
  if (unfinished_.empty()) timeline_.dropPast();
  guardPages();
}

std::vector<Trace> Streams::takeTraces(Work& work) const {
  std::vector<Trace> traces;
  for (auto& [key, bytes] : work.footprint->sets()) {
    traces.push_back({work.command, key, work.places[key.first], std::move(bytes)});
  }
  return traces;
}

/// It is not known when it saw a flag, so all of it counts as coming after the flag's writer.
void Streams::followFlags(Work& work, std::span<const Trace> traces) {
  const auto isSeen = [&](Touch touch, const ByteSet& bytes) {
    return isWrite(touch) && std::ranges::any_of(traces, [&](const Trace& own) {
             return (own.touch() == Touch::Polls || own.touch() == Touch::Updates) &&
                    own.bytes.firstInCommon(bytes);
           });
  };
  timeline_.follow(work, [&](const Trace& other) {
    const bool isFlag = other.command->kind != WorkKind::Launch || !isPlain(other.touch());
    return other.command->kind != WorkKind::Allocation && isFlag &&
           isSeen(other.touch(), other.bytes);
  });
  for (const Work* other : running_) {
    const auto setsFlag = [&](const auto& entry) {
      return !isPlain(entry.first.second) && isSeen(entry.first.second, entry.second);
    };
    if (std::ranges::any_of(other->footprint->sets(), setsFlag)) work.clock.join(other->clock);
  }
}

void Streams::findRaces(const Work& work, std::span<const Trace> traces) const {
  timeline_.forEachRival(work, [&](const Trace& other) {
    for (const Trace& own : traces) {
      if (!conflict(own.touch(), other.touch())) continue;
      // As within a launch, stores of the same value are no race.
      const bool bothStore = own.touch() == Touch::Writes && other.touch() == Touch::Writes &&
                             work.backup && other.command->kind != WorkKind::Allocation;
      const std::optional<uint64_t> address =
          own.bytes.findInCommon(other.bytes, [&](uint64_t line, uint64_t mask) {
            return bothStore ? work.backup->changedIn(line, mask) : mask;
          });
      if (address) sink_(toLine(describeRace(own, other, regions_.diagnose(*address, 1))));
    }
  });
}

void Streams::hostLearns(const engine::WorkPointer& work) {
  const std::scoped_lock lock(mutex_);
  if (const std::shared_ptr<Work> own = ownWork(work)) learn(*own);
}

void Streams::signalHost(Work& work) {
  const std::scoped_lock lock(mutex_);
  learn(work);
}

void Streams::learn(Moment& moment) {
  if (!timeline_.hostLearns(moment)) return;
  if (unfinished_.empty()) timeline_.dropPast();
  for (const uint64_t region : guard_.regions()) {
    staleRegions_.insert(region);
    if (!running_.empty()) guard_.open(region);
  }
  guardPages();
}

bool Streams::runsAlone() const {
  const std::scoped_lock lock(mutex_);
  return running_.size() == 1;
}

void Streams::withBacklog(const std::function<void(Backlog)>& act) const {
  const std::scoped_lock lock(mutex_);
  act({latest_, unfinished_.empty() ? latest_ + 1 : *unfinished_.begin()});
}

void Streams::allocated(const engine::Allocation& allocation) {
  const std::scoped_lock lock(mutex_);
  const engine::Range range = allocation.range();
  guard_.openFreed({reinterpret_cast<uint64_t>(range.storageOf(range.begin)), range.size});
}

void Streams::released(const engine::Allocation& allocation) {
  if (allocation.kind == engine::MemoryKind::Internal && !allocation.writable) return;
  const std::scoped_lock lock(mutex_);
  guard_.open(allocation.address);
  if (guards_) guard_.closeFreed(allocation);
  staleRegions_.erase(allocation.address);
  const Work* work = Work::current();
  const Command* freeing = work != nullptr ? work->command.get() : nullptr;
  if (allocation.kind <= engine::MemoryKind::Registered && allocation.name.empty()) {
    const Moment host{.clock = timeline_.hostClock()};
    timeline_.forEachRival(work != nullptr ? *work : host, [&](const Trace& use) {
      const auto address =
          use.bytes.firstIn(allocation.address, allocation.address + allocation.size);
      if (!address || use.command->kind == WorkKind::Allocation) return;
      sink_(toLine(describeEarlyFree(
          use, freeing, freeing != nullptr ? freeing->submittedBy : HostStack::capture(),
          regions_.diagnose(*address, 1))));
    });
  }
  timeline_.forget(allocation.address, allocation.size);
}

/// Closes the pages that the host must not touch yet. A command that runs opens what it needs.
void Streams::guardPages() {
  if (!running_.empty() || !guards_) return;
  const Moment host{.clock = timeline_.hostClock()};
  for (const uint64_t address : std::exchange(staleRegions_, {})) {
    const std::shared_ptr<Region> region = regions_.find(address);
    if (!region) continue;
    const uint64_t end = address + region->allocation.size;
    ByteSet written;
    ByteSet accessed;
    timeline_.forEachRival(host, [&](const Trace& trace) {
      if (trace.touch() == Touch::Polls) return;
      accessed.add(trace.bytes, address, end);
      if (isWrite(trace.touch())) written.add(trace.bytes, address, end);
    });
    region->hasBeenGuarded |= guard_.close(region->allocation, written, accessed);
  }
}

bool Streams::handleFault(uint64_t address, bool writes, const std::function<HostStack()>& stack) {
  const std::scoped_lock lock(mutex_);
  // Vector instructions read on to the end of a page.
  std::shared_ptr<Region> region = regions_.find(address);
  if (!region) region = regions_.find(address & -PageGuard::kPageBytes);
  if (!region || !region->hasBeenGuarded) return false;
  bool isDone = Work::current() != nullptr;
  if (!isDone) {
    timeline_.forEachRival({.clock = timeline_.hostClock()}, [&](const Trace& trace) {
      if (isDone || trace.touch() == Touch::Polls || !(writes || isWrite(trace.touch())) ||
          !trace.bytes.contains(address))
        return;
      sink_(toLine(describeHostRace(stack(), writes, trace, regions_.diagnose(address, 1))));
      isDone = true;
    });
  }
  if (isDone) guard_.open(region->allocation.address);
  staleRegions_.insert(region->allocation.address);
  return PageGuard::openPage(address);
}

bool Streams::openFreed(uint64_t address) {
  const std::scoped_lock lock(mutex_);
  return guard_.openFreed({address, 1});
}

void Streams::stopGuarding() {
  const std::scoped_lock lock(mutex_);
  guards_ = false;
  for (const uint64_t region : guard_.regions()) guard_.open(region);
  guard_.openFreed({0, ~uint64_t{0}});
}

}  // namespace lockstep::check
