#include "tools/debug/timeline.h"

#include <algorithm>

#include "support/bits.h"
#include "support/error.h"
#include "tools/check/records/records.h"
#include "tools/debug/format.h"
#include "tools/debug/queries.h"
#include "tools/debug/thread_scene.h"

namespace lockstep::debug {
namespace {

using Reason = Stop::Reason;

constexpr uint64_t kMomentsPerPoll = 1 << 14;
constexpr std::string_view kStrayed =
    "The launch did not repeat itself: the host or another launch has changed what it reads.";

Json toJson(Dim3 extent) { return {extent.x, extent.y, extent.z}; }

std::string contentsOf(const Target& target, const Threads& threads) {
  if (target.kind == Kind::Void) return "";
  Types& types = threads.map.types;
  const DebugType& type = target.kind == Kind::Pointer
                              ? types.pointerTo(types.number(Kind::Void, 0))
                              : types.number(target.kind, target.bytes);
  return format(ThreadScene(threads, target.thread % threads.threads.size()),
                {&type, target.address});
}

}  // namespace

Timeline::Timeline(Link& link, KernelMap& map, Link::Placed& placed, const engine::Launch& launch,
                   uint64_t id)
    : history(*launch.memory),
      link_(link),
      map_(map),
      placed_(placed),
      launch_(launch),
      id_(id),
      finder_(id) {
  finder_.breakpoints = link.update(map, placed);
}

void Timeline::beginBlock(uint64_t block) {
  if (block >= hasBegun_.size()) hasBegun_.resize(block + 1);
  hasBegun_[block] = true;
}

const Threads* Timeline::runnerOf(uint64_t block) const {
  const auto found = std::ranges::find(runners_, std::optional(block), &Threads::block);
  return found != runners_.end() ? *found : nullptr;
}

std::vector<const Target*> Timeline::targets() const {
  std::vector<const Target*> all;
  if (finder_.goal().kind == Goal::Kind::Write) all.push_back(&finder_.goal().target);
  for (const KernelBreakpoints::Entry& entry : finder_.breakpoints->entries()) {
    if (entry.breakpoint.kind == Breakpoint::Kind::Write) all.push_back(&entry.breakpoint.target);
  }
  return all;
}

void Timeline::prepare(const Threads& threads, unsigned wave, const Writes& writes,
                       bool mayBeGlobal) {
  forEachBit(mayBeGlobal ? writes.lanes : 0, [&](unsigned lane) {
    if (writes.addresses[lane] < ir::kSharedAperture)
      history.save(writes.addresses[lane], writes.bytes);
  });
  for (const Target* target : targets()) {
    if (finder_.findWriter(*target, threads, wave, writes))
      oldValues_[target->address] = contentsOf(*target, threads);
  }
}

void Timeline::describeWrite(Stop& stop, const Threads& threads) const {
  const Target* target = &finder_.goal().target;
  for (const KernelBreakpoints::Entry& entry : finder_.breakpoints->entries()) {
    if (entry.breakpoint.id == stop.breakpoint) target = &entry.breakpoint.target;
  }
  const auto old = oldValues_.find(target->address);
  if (old != oldValues_.end() && !old->second.empty() && stop.detail.empty())
    stop.detail =
        fmt::format("Old value = {}\nNew value = {}", old->second, contentsOf(*target, threads));
}

void Timeline::pass(const Moment& moment) {
  if (isRewinding_) return;
  ++now_;
  trail_ = (trail_ ^ moment.lanes ^ moment.threads.waves[moment.wave].site) * 0x9e3779b97f4a7c15;
  const auto here = [&](Reason reason) {
    return Stop{reason, moment.focusOn(std::countr_zero(moment.lanes))};
  };
  if (!firstLine_ && moment.kind == Moment::Kind::Line)
    firstLine_ = {now_, trail_, here(Reason::Start)};
  if (now_ % kMomentsPerPoll == 0) finder_.breakpoints = link_.update(map_, placed_);
  std::optional<Stop> stop = finder_.find(moment);
  if (!stop && moment.companion != nullptr) stop = finder_.find(*moment.companion);
  if (stop && stop->reason == Reason::Write) describeWrite(*stop, moment.threads);
  if (!stop && moment.kind == Moment::Kind::Line && link_.wantsPause()) stop = here(Reason::Pause);
  if (stop || mode_ != Mode::Forward) arrive(stop);
}

void Timeline::fault(const engine::Fault& fault) {
  if (isRewinding_) return;
  ++now_;
  arrive(Stop{Reason::Fault, {fault.block, fault.thread}, 0, launch_.describeFault(fault)});
}

void Timeline::find(const Moment& moment, const std::string& record) {
  if (isRewinding_ || now_ < furthest_) return;
  const check::FindingRecord parsed = check::parseFindingRecord(record);
  const unsigned id = finder_.breakpoints->catches(Breakpoint::Kind::Finding);
  if (id == 0 || parsed.isNote) return;
  Focus focus = moment.focusOn(std::countr_zero(moment.lanes) % moment.threads.width);
  const std::vector<FindingPlace>& places = parsed.finding.locations;
  if (const auto thread = places.empty() ? std::nullopt : places.front().thread)
    focus.thread = (*thread)[0] + launch_.block.x * ((*thread)[1] + launch_.block.y * (*thread)[2]);
  halt({Reason::Finding, focus, id, record});
}

void Timeline::arrive(const std::optional<Stop>& stop) {
  const Mark& end = mode_ == Mode::Returning && found_ ? *found_ : present_;
  const bool pauses = stop && stop->reason == Reason::Pause;
  if (mode_ == Mode::Forward || pauses) {
    if (stop) halt(*stop);
  } else if (now_ < end.time) {
    if (stop && mode_ == Mode::Searching) found_ = {now_, trail_, *stop};
  } else if (trail_ != end.trail) {
    link_.tell({{"event", "note"}, {"text", kStrayed}});
    halt({Reason::Pause, {(*std::ranges::find_if(runners_, [](const Threads* each) {
                            return each->block.has_value();
                          }))->block.value_or(0)}});
  } else if (mode_ == Mode::Searching) {
    finishSearch();
  } else {
    halt(end.stop);
  }
}

void Timeline::finishSearch() {
  const Goal::Kind kind = finder_.goal().kind;
  if (!found_ && kind == Goal::Kind::Breakpoint && firstLine_ && firstLine_->time < now_)
    found_ = firstLine_;
  if (found_) return restart(Mode::Returning);
  halt({Reason::Start, present_.stop.focus, 0,
        kind == Goal::Kind::Write ? "No thread of this launch has written it so far."
                                  : "There is no earlier place to go to in this launch."});
}

void Timeline::restart(Mode mode) {
  mode_ = mode;
  isRewinding_ = true;
  launch_.control->cancel();
}

void Timeline::rewind() {
  history.rewind();
  finder_.rewind();
  hasBegun_.clear();
  furthest_ = std::max(furthest_, now_ + 1);
  now_ = trail_ = 0;
  isRewinding_ = false;
}

void Timeline::end() {
  if (mode_ != Mode::Forward) link_.tell({{"event", "note"}, {"text", kStrayed}});
}

void Timeline::halt(const Stop& stop) {
  mode_ = Mode::Forward;
  link_.converse({{"event", "stopped"},
                  {"stop", stop},
                  {"grid", toJson(launch_.grid)},
                  {"block", toJson(launch_.block)},
                  {"lanes", map_.program.lanes},
                  {"hasVariables", map_.hasNotes}},
                 [&](const Json& request) { return answer(request, stop); });
  finder_.breakpoints = link_.update(map_, placed_);
}

Json Timeline::answer(const Json& request, const Stop& stop) {
  if (request.at("do") == "resume") {
    resume(request.at("goal"), stop);
    return {};
  }
  const Focus focus = request.at("focus");
  const Threads* threads = runnerOf(focus.block);
  if (request.at("do") == "presence")
    return threads != nullptr && threads->siteOf(focus.thread) != nullptr &&
           !threads->hasExited(focus.thread);
  if (threads == nullptr || focus.thread >= threads->threads.size())
    fail("that thread's block is not running");
  Json whole = request;
  if (focus.block == stop.focus.block) whole["running"] = stop.focus.thread / threads->width;
  return answerQuery(*threads, id_, whole);
}

void Timeline::resume(Goal goal, const Stop& from) {
  const Focus focus = goal.focus;
  const Threads* threads = runnerOf(focus.block);
  const bool hasEnded = threads != nullptr
                            ? threads->hasExited(focus.thread)
                            : focus.block < hasBegun_.size() && hasBegun_[focus.block];
  if (goal.kind == Goal::Kind::Thread) goal.isBackward = hasEnded;
  if (goal.isBackward && !history.obstacle.empty())
    fail("this launch cannot go backwards, since it has {}", history.obstacle);
  if (!goal.isBackward && goal.kind != Goal::Kind::Breakpoint &&
      (hasEnded || (from.reason == Reason::End && from.focus.thread == focus.thread &&
                    from.focus.block == focus.block)))
    fail("the thread has ended; continue, go backwards, or choose another");
  const unsigned depth = threads != nullptr ? threads->depthOf(focus.thread) : 0;
  if (goal.kind == Goal::Kind::Caller && depth <= focus.frame + 1)
    fail("this is the outermost frame");
  finder_.aimAt(goal, depth - std::min(depth, focus.frame));
  if (!goal.isBackward) return;
  present_ = {now_, trail_, from};
  found_.reset();
  restart(Mode::Searching);
}

}  // namespace lockstep::debug
