// What happens before what among the commands of all streams.
//
// Commands are put on *tracks*, each after the last one there, and a vector clock has a time for
// each track. A track is used again once all on it is known to be over, so there are about as many
// as commands can overlap, however many streams come and go. Time advances only where some event or
// wait could tell two commands apart, and the commands of one time share their traces.
//
// The host has one clock. Its threads order each other in ways that cannot be seen from here, so
// what one has waited for counts for all.
#pragma once

#include <deque>

#include "tools/check/races/clock.h"
#include "tools/check/streams/command.h"

namespace lockstep::check {

/// A command's or a marker's place in that order.
struct Moment {
  std::vector<std::shared_ptr<Moment>>
      after;  ///< Until it is placed; first its stream's last, or null.
  Clock clock;
  uint32_t track = 0;
  uint32_t time = 0;  ///< 0 for a marker.
  bool isPlaced = false;
  bool isAwaited = false;  ///< By more than the next command of its stream.
};

/// Not thread-safe.
class Timeline {
 public:
  using Visit = std::function<void(const Trace&)>;

  /// For a moment whose `after` has been filled.
  void submit(Moment& moment, bool isMarker);
  /// All that it comes after is over.
  void start(Moment& moment);
  /// Keeps its traces until the host knows that it is over.
  void record(const Moment& moment, std::vector<Trace> traces);

  /// False if that is no news.
  bool hostLearns(Moment& moment);
  const Clock& hostClock() const { return host_; }
  /// Drops the traces that all later commands come after. None may be waiting or running.
  void dropPast();

  /// The traces of the commands that are in no order with `moment`.
  void forEachRival(const Moment& moment, const Visit& visit) const;
  /// Puts `moment` after the rivals that have a trace for which `isSignal` holds.
  void follow(Moment& moment, const std::function<bool(const Trace&)>& isSignal) const;

  /// `earlier` is over.
  static void follow(Moment& moment, Moment& earlier);
  /// For memory that is freed.
  void forget(uint64_t address, uint64_t bytes);

 private:
  /// Traces of one origin are merged, so that launches in a loop take no further memory.
  using Origin = std::tuple<engine::WorkKind, uint64_t, uint64_t, Footprint::Key>;

  struct Epoch {
    uint32_t time = 0;
    Clock clock;
    std::map<Origin, Trace> traces;
  };

  struct Track {
    uint32_t time = 0;
    std::deque<Epoch> epochs;
  };

  static void place(Moment& marker);
  static void merge(Epoch& into, Trace trace);
  uint32_t chooseTrack(const Moment& moment, const Moment* previous);
  template <class VisitEpoch>
  void forEachRivalEpoch(const Moment& moment, VisitEpoch visit) const;

  std::deque<Track> tracks_;
  std::set<uint32_t> tracksWithEpochs_;
  uint32_t nextToTry_ = 0;
  Clock host_;
};

}  // namespace lockstep::check
