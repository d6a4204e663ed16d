#include "tools/check/streams/timeline.h"

namespace lockstep::check {
namespace {

/// Beyond this, the oldest two count as one, at the earlier time. That can only hide a race.
constexpr size_t kMostEpochs = 256;
constexpr size_t kTracksToTry = 64;

bool covers(const Clock& clock, uint32_t track, uint32_t time) {
  return clock.timeOf(track).value_or(0) >= time;
}

}  // namespace

void Timeline::submit(Moment& moment, bool isMarker) {
  moment.clock = host_;
  bool canBePlaced = isMarker;
  for (size_t index = 0; index < moment.after.size(); ++index) {
    Moment* earlier = moment.after[index].get();
    if (earlier == nullptr) continue;
    earlier->isAwaited |= isMarker || index != 0;
    canBePlaced &= earlier->isPlaced;
  }
  if (canBePlaced) place(moment);
}

/// Markers take no turns, so each is placed when it is first needed. They may form long chains.
void Timeline::place(Moment& marker) {
  for (std::vector<Moment*> pending{&marker}; !pending.empty();) {
    Moment& moment = *pending.back();
    for (; !moment.after.empty() && (!moment.after.back() || moment.after.back()->isPlaced);
         moment.after.pop_back()) {
      if (moment.after.back()) moment.clock.join(moment.after.back()->clock);
    }
    if (moment.after.empty()) {
      moment.isPlaced = true;
      pending.pop_back();
    } else {
      pending.push_back(moment.after.back().get());
    }
  }
}

void Timeline::start(Moment& moment) {
  const std::shared_ptr<Moment> previous = moment.after.empty() ? nullptr : moment.after.front();
  place(moment);
  moment.isPlaced = false;
  moment.track = chooseTrack(moment, previous.get());
  uint32_t& time = tracks_[moment.track].time;
  const bool continues = previous && previous->time == time && previous->track == moment.track &&
                         time != 0 && !previous->isAwaited;
  moment.time = continues ? time : ++time;
  moment.clock.join({moment.track, moment.time});
}

uint32_t Timeline::chooseTrack(const Moment& moment, const Moment* previous) {
  const auto isFree = [&](uint32_t track) {
    return covers(moment.clock, track, tracks_[track].time);
  };
  if (previous != nullptr && previous->track < tracks_.size() && isFree(previous->track))
    return previous->track;
  for (size_t tries = std::min(kTracksToTry, tracks_.size()); tries != 0; --tries) {
    nextToTry_ = (nextToTry_ + 1) % tracks_.size();
    if (isFree(nextToTry_)) return nextToTry_;
  }
  tracks_.emplace_back();
  return tracks_.size() - 1;
}

void Timeline::merge(Epoch& into, Trace trace) {
  const Command& command = *trace.command;
  const Origin origin{command.kind, command.kernelId, command.submittedBy.hash(), trace.key};
  if (const auto known = into.traces.find(origin); known != into.traces.end()) {
    known->second.bytes.add(trace.bytes);
  } else {
    into.traces.emplace(origin, std::move(trace));
  }
}

void Timeline::record(const Moment& moment, std::vector<Trace> traces) {
  if (traces.empty()) return;
  std::deque<Epoch>& epochs = tracks_[moment.track].epochs;
  tracksWithEpochs_.insert(moment.track);
  if (epochs.empty() || epochs.back().time < moment.time) epochs.push_back({.time = moment.time});
  epochs.back().clock = moment.clock;
  for (Trace& trace : traces) merge(epochs.back(), std::move(trace));
  if (epochs.size() <= kMostEpochs) return;
  for (auto& [origin, trace] : epochs[1].traces) merge(epochs[0], std::move(trace));
  epochs[0].clock = epochs[1].clock;
  epochs.erase(epochs.begin() + 1);
}

bool Timeline::hostLearns(Moment& moment) {
  if (moment.time == 0) place(moment);
  moment.isAwaited = true;
  const Clock before = host_;
  host_.join(moment.clock);
  return host_ != before;
}

void Timeline::dropPast() {
  std::erase_if(tracksWithEpochs_, [&](uint32_t track) {
    std::deque<Epoch>& epochs = tracks_[track].epochs;
    while (!epochs.empty() && covers(host_, track, epochs.front().time)) epochs.pop_front();
    return epochs.empty();
  });
}

/// An epoch can come after a command that ends later, if it has seen that command's flag.
template <class VisitEpoch>
void Timeline::forEachRivalEpoch(const Moment& moment, VisitEpoch visit) const {
  for (const uint32_t track : tracksWithEpochs_) {
    const uint32_t known = moment.clock.timeOf(track).value_or(0);
    const std::deque<Epoch>& epochs = tracks_[track].epochs;
    for (auto at = epochs.rbegin(); at != epochs.rend() && at->time > known; ++at) {
      if (moment.time == 0 || !covers(at->clock, moment.track, moment.time)) visit(*at);
    }
  }
}

void Timeline::forEachRival(const Moment& moment, const Visit& visit) const {
  forEachRivalEpoch(moment, [&](const Epoch& epoch) {
    for (const auto& [origin, trace] : epoch.traces) visit(trace);
  });
}

void Timeline::follow(Moment& moment, const std::function<bool(const Trace&)>& isSignal) const {
  Clock learnt;
  forEachRivalEpoch(moment, [&](const Epoch& epoch) {
    if (std::ranges::any_of(epoch.traces,
                            [&](const auto& entry) { return isSignal(entry.second); }))
      learnt.join(epoch.clock);
  });
  moment.clock.join(learnt);
}

void Timeline::follow(Moment& moment, Moment& earlier) {
  if (earlier.time == 0) place(earlier);
  earlier.isAwaited = true;
  moment.clock.join(earlier.clock);
}

void Timeline::forget(uint64_t address, uint64_t bytes) {
  for (const uint32_t track : tracksWithEpochs_) {
    for (Epoch& epoch : tracks_[track].epochs) {
      for (auto at = epoch.traces.begin(); at != epoch.traces.end();) {
        at->second.bytes.remove(address, bytes);
        at = at->second.bytes.empty() ? epoch.traces.erase(at) : std::next(at);
      }
    }
  }
}

}  // namespace lockstep::check
