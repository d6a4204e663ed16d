#include "tools/debug/stops.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "tools/debug/evaluate.h"
#include "tools/debug/thread_scene.h"

namespace lockstep::debug {
namespace {

using Entry = KernelBreakpoints::Entry;
using Reason = Stop::Reason;

/// The stop, if the condition holds. One that cannot be evaluated stops too, and says why.
std::optional<Stop> tryCondition(const Entry& entry, const Threads& threads, Stop stop) {
  try {
    if (entry.condition &&
        !isTrue(ThreadScene(threads, stop.focus.thread, stop.focus.frame), *entry.condition))
      return std::nullopt;
  } catch (const Error& error) {
    stop.detail = fmt::format("The condition cannot be evaluated: {}", error.what());
  }
  return stop;
}

/// The first of the new places at which the breakpoint stands.
std::optional<size_t> findPlace(const Entry& entry, const std::vector<Place>& places,
                                const Arrival& arrival, unsigned lane) {
  for (size_t index = arrival.newLine[lane]; index < places.size(); ++index) {
    if (std::ranges::count(entry.lines, places[index].line) != 0 ||
        (index >= arrival.newCall[lane] &&
         std::ranges::binary_search(entry.functions, places[index].function)))
      return index;
  }
  return std::nullopt;
}

}  // namespace

KernelBreakpoints::KernelBreakpoints(const KernelMap& map, std::span<const Breakpoint> all) {
  for (const Breakpoint& each : all) {
    Entry entry{each};
    if (!each.condition.empty()) entry.condition = parseExpression(each.condition);
    if (each.kind == Breakpoint::Kind::Line) entry.lines = map.findLines(each.name, each.line);
    if (each.kind == Breakpoint::Kind::Function) {
      entry.isAtKernel = each.name.empty() || map.isNamed(each.name);
      if (!entry.isAtKernel) entry.functions = map.findFunctions(each.name);
    }
    if (each.kind > Breakpoint::Kind::Function || entry.isAtKernel || !entry.lines.empty() ||
        !entry.functions.empty())
      entries_.push_back(std::move(entry));
  }
}

unsigned KernelBreakpoints::catches(Breakpoint::Kind kind) const {
  const auto found =
      std::ranges::find(entries_, kind, [](const Entry& each) { return each.breakpoint.kind; });
  return found != entries_.end() ? found->breakpoint.id : 0;
}

void StopFinder::aimAt(const Goal& goal, unsigned depth) {
  goal_ = goal;
  depth_ = depth;
}

void StopFinder::rewind() { hasComeToLine_ = hasSeenNan_ = false; }

uint64_t StopFinder::ownLane(const Moment& moment) const {
  const Threads& threads = moment.threads;
  if (threads.block != goal_.focus.block || goal_.focus.thread / threads.width != moment.wave)
    return 0;
  const bool isForWave = moment.kind == Moment::Kind::Instruction &&
                         threads.map.program.divergence == ir::Divergence::ByMask;
  return uint64_t{1} << goal_.focus.thread % threads.width &
         (isForWave ? ~uint64_t{0} : moment.lanes);
}

std::optional<Stop> StopFinder::find(const Moment& moment) {
  const bool isFree = goal_.kind == Goal::Kind::Breakpoint;
  const bool heedsBreakpoints = goal_.kind < Goal::Kind::Write;
  const uint64_t own = isFree ? 0 : ownLane(moment);
  std::optional<Stop> stop;
  if (moment.kind == Moment::Kind::Line) {
    // While one thread steps, the others pass their breakpoints.
    if (heedsBreakpoints) stop = hitAtLine(moment, isFree ? moment.lanes : own);
    hasComeToLine_ = true;
  } else if (moment.kind == Moment::Kind::Write) {
    stop = hitAtWrite(moment);
  } else if (moment.kind == Moment::Kind::Nan && !std::exchange(hasSeenNan_, true) &&
             heedsBreakpoints) {
    if (const unsigned id = breakpoints->catches(Breakpoint::Kind::Nan))
      stop = {Reason::Nan, moment.focusOn(std::countr_zero(moment.lanes)), id};
  }
  return stop || own == 0 ? stop : reachGoal(moment, std::countr_zero(own));
}

std::optional<Stop> StopFinder::reachGoal(const Moment& moment, unsigned lane) const {
  using enum Goal::Kind;
  Stop stop{Reason::Step, moment.focusOn(lane)};
  const unsigned depth = moment.threads.depthOf(stop.focus.thread);
  if (goal_.kind == Write) return std::nullopt;
  if (moment.kind == Moment::Kind::Exit && !goal_.isBackward) return Stop{Reason::End, stop.focus};
  if (goal_.kind == Instruction || goal_.kind == InstructionHere) {
    const bool isThere =
        moment.kind == Moment::Kind::Instruction && (goal_.kind == Instruction || depth <= depth_);
    return isThere ? std::optional(stop) : std::nullopt;
  }
  if (moment.kind == Moment::Kind::Return && goal_.kind == Caller && !goal_.isBackward &&
      depth < depth_)
    return stop;
  if (moment.kind != Moment::Kind::Line) return std::nullopt;
  stop.focus.frame = moment.threads.map.statements[moment.arrival->statement].places.size() - 1 -
                     moment.arrival->newLine[lane];
  const unsigned shown = depth - stop.focus.frame;
  const bool isThere = goal_.kind == LineHere ? shown <= depth_ || depth_ == 0
                                              : goal_.kind != Caller || shown < depth_;
  return isThere ? std::optional(stop) : std::nullopt;
}

std::optional<Stop> StopFinder::hitAtLine(const Moment& moment, uint64_t lanes) const {
  const Threads& threads = moment.threads;
  const Arrival& arrival = *moment.arrival;
  const std::vector<Place>& places = threads.map.statements[arrival.statement].places;
  for (const Entry& entry : breakpoints->entries()) {
    // Without a condition, a kernel's entry counts once for each launch.
    if (entry.breakpoint.kind > Breakpoint::Kind::Function ||
        (entry.isAtKernel && !entry.condition && hasComeToLine_))
      continue;
    for (uint64_t left = lanes; left != 0; left &= left - 1) {
      const unsigned lane = std::countr_zero(left);
      Focus focus = moment.focusOn(lane);
      const bool entersKernel = entry.isAtKernel && arrival.newCall[lane] == 0 &&
                                threads.threads[focus.thread].calls.size() == 1;
      const std::optional<size_t> place =
          entersKernel ? 0 : findPlace(entry, places, arrival, lane);
      if (!place) continue;
      focus.frame = places.size() - 1 - *place;
      if (auto stop =
              tryCondition(entry, threads, {Reason::Breakpoint, focus, entry.breakpoint.id}))
        return stop;
    }
  }
  return std::nullopt;
}

std::optional<unsigned> StopFinder::findWriter(const Target& target, const Threads& threads,
                                               unsigned wave, const Writes& writes) const {
  const uint64_t aperture = target.address & ~lowBits(32);
  const bool isLocal = aperture == ir::kLocalAperture;
  if ((isLocal || aperture == ir::kSharedAperture) &&
      (target.launch != launch_ || target.block != threads.block))
    return std::nullopt;
  std::optional<unsigned> writer;
  // Where lanes collide, the highest wins.
  forEachBit(writes.lanes, [&](unsigned lane) {
    const uint64_t address = writes.addresses[lane];
    if (address < target.address + target.bytes && target.address < address + writes.bytes &&
        (!isLocal || wave * threads.width + lane == target.thread))
      writer = lane;
  });
  return writer;
}

std::optional<Stop> StopFinder::hitAtWrite(const Moment& moment) const {
  const auto writerOf = [&](const Target& target) {
    return findWriter(target, moment.threads, moment.wave, *moment.writes);
  };
  if (goal_.kind == Goal::Kind::Write) {
    const std::optional<unsigned> lane = writerOf(goal_.target);
    return lane ? std::optional(Stop{Reason::Write, moment.focusOn(*lane)}) : std::nullopt;
  }
  for (const Entry& entry : breakpoints->entries()) {
    if (entry.breakpoint.kind != Breakpoint::Kind::Write || goal_.kind == Goal::Kind::Thread)
      continue;
    const std::optional<unsigned> lane = writerOf(entry.breakpoint.target);
    if (!lane) continue;
    if (auto stop = tryCondition(entry, moment.threads,
                                 {Reason::Write, moment.focusOn(*lane), entry.breakpoint.id}))
      return stop;
  }
  return std::nullopt;
}

}  // namespace lockstep::debug
