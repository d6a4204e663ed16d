#include "tools/debug/threads.h"

#include <algorithm>
#include <utility>

#include "support/bits.h"

namespace lockstep::debug {

constexpr uint32_t kNone = DebugInfo::kNone;

Threads::Threads(KernelMap& kernel, const engine::Launch& ofLaunch,
                 const engine::BlockState& ofBlock)
    : map(kernel),
      launch(ofLaunch),
      state(ofBlock),
      width(kernel.program.lanes),
      waves(divideRoundingUp(launch.block.volume(), width)),
      threads(waves.size() * width) {}

void Threads::beginBlock(uint64_t index) {
  block = index;
  std::ranges::fill(waves, Wave{});
  for (Thread& thread : threads) {
    thread.calls.assign(map.hasNotes ? 0 : 1, {});
    thread.variables.clear();
    thread.site = kNone;
  }
}

void Threads::mark(const engine::Event& event) {
  Wave& wave = waves[event.wave];
  if (map.program.divergence == ir::Divergence::ByMask) {
    count(wave);
  } else {
    forEachBit(wave.lanes & ~event.lanes,
               [&](unsigned lane) { threads[event.wave * width + lane].site = wave.site; });
  }
  wave.registers = event.registers;
  wave.memory = &event.memory;
  wave.site = event.tag;
  wave.lanes = event.lanes;
}

/// For the instruction that the wave has just left.
void Threads::count(Wave& wave) const {
  if (wave.site == kNone) return;
  const ir::Counting& counting =
      map.program.origins[map.sites[wave.site].operation->origin].counting;
  for (unsigned index = ir::kNoQueue + 1;
       counting.waits != ir::Counting::kNoWaits && index < ir::kQueueCount; ++index) {
    const auto queue = static_cast<ir::Queue>(index);
    const unsigned allowed = counting.waits[counterOf(queue)];
    if (isBoundBy(queue, allowed))
      wave.outstanding[queue] = std::min(wave.outstanding[queue], allowed);
  }
  for (const ir::Queue queue : {counting.pending.vector, counting.pending.scalar})
    wave.outstanding[queue] = std::min(wave.outstanding[queue] + 1, ir::kMostOutstanding);
  wave.hasSplitCounters |= counting.hasSplitCounters;
}

void Threads::enter(unsigned wave, uint64_t lanes) {
  forEachBit(lanes, [&](unsigned lane) {
    Thread& thread = threads[wave * width + lane];
    thread.calls.push_back({.firstVariable = static_cast<uint32_t>(thread.variables.size())});
  });
}

// The kernel's own call stays, so that a thread can be looked at as it ends.
void Threads::leave(unsigned wave, uint64_t lanes) {
  forEachBit(lanes, [&](unsigned lane) {
    Thread& thread = threads[wave * width + lane];
    if (thread.calls.size() <= 1) return;
    thread.variables.resize(thread.calls.back().firstVariable);
    thread.calls.pop_back();
  });
}

void Threads::declare(unsigned wave, unsigned lane, Thread::Variable variable) {
  Thread& thread = threads[wave * width + lane];
  if (thread.calls.empty() || variable.index >= map.info.variables.size()) return;
  const auto own = std::span(thread.variables).subspan(thread.calls.back().firstVariable);
  const auto found = std::ranges::find(own, variable.index, &Thread::Variable::index);
  (found != own.end() ? *found : thread.variables.emplace_back()) = variable;
}

Arrival Threads::arrive(unsigned wave, uint64_t lanes, uint32_t statement) {
  Arrival arrival;
  arrival.statement = statement;
  if (statement >= map.statements.size() || map.statements[statement].places.empty())
    return arrival;
  const Statement& next = map.statements[statement];
  std::optional<uint32_t> compared;
  size_t same = 0;
  size_t sameCalls = 0;
  forEachBit(lanes, [&](unsigned lane) {
    Thread& thread = threads[wave * width + lane];
    if (thread.calls.empty()) return;
    Thread::Call& call = thread.calls.back();
    if (std::exchange(compared, call.statement) != call.statement) {
      const auto last = call.statement != kNone ? std::span(map.statements[call.statement].places)
                                                : std::span<Place>();
      same = std::ranges::mismatch(next.places, last, &Place::isAt).in1 - next.places.begin();
      const bool staysInCall = same < std::min(last.size(), next.places.size()) &&
                               last[same].function == next.places[same].function;
      sameCalls = same + (staysInCall ? 1 : 0);
    }
    // A loop within one line comes to it on each trip.
    const bool isNew = same < next.places.size();
    const bool arrives = isNew || (next.startsLoop && call.hasPassedLoopHead);
    call.hasPassedLoopHead = next.startsLoop || (call.hasPassedLoopHead && !arrives);
    const bool returns = !arrives && map.statements[call.statement].places.size() > same;
    arrival.returned |= uint64_t{returns} << lane;
    call.statement = statement;
    arrival.lanes |= uint64_t{arrives} << lane;
    arrival.newLine[lane] = std::min<size_t>(isNew ? same : same - 1, UINT8_MAX);
    arrival.newCall[lane] = std::min<size_t>(sameCalls, UINT8_MAX);
  });
  return arrival;
}

unsigned Threads::depthOf(uint32_t thread) const {
  unsigned depth = 0;
  for (const Thread::Call& call : threads[thread].calls)
    depth += call.statement != kNone ? map.statements[call.statement].places.size() : 1;
  return depth;
}

const Site* Threads::siteOf(uint32_t thread) const {
  const Wave& wave = waves[thread / width];
  const bool isWithWave =
      map.program.divergence == ir::Divergence::ByMask || (wave.lanes >> thread % width & 1) != 0;
  const uint32_t site = isWithWave ? wave.site : threads[thread].site;
  return site != kNone ? &map.sites[site] : nullptr;
}

bool Threads::hasExited(uint32_t thread) const {
  return (waves[thread / width].exited >> thread % width & 1) != 0;
}

}  // namespace lockstep::debug
