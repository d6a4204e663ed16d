// Follows commands through their streams, and compares each with those that nothing orders.
#pragma once

#include "support/records.h"
#include "tools/check/host/page_guard.h"
#include "tools/check/streams/timeline.h"

namespace lockstep::check {

class Streams;

/// One command, or a marker.
class Work final : public engine::WorkObserver, public Moment {
 public:
  /// The one whose turn this thread is taking, or null.
  static Work* current();

  void requireBackup();
  void beginTurn() override;
  void endTurn(bool completes) override;

  std::shared_ptr<Command> command;  ///< Null for a marker.
  uint64_t serial = 0;               ///< In the order of submission.
  bool mayPoll = false;

  // These exist while it runs.
  std::unique_ptr<Backup> backup;  ///< Only if it has rivals, or runs on trial.
  std::optional<Footprint> footprint;
  std::map<uint16_t, FindingPlace> places;  ///< In its kernel, for the footprint's keys.

 private:
  friend class Streams;

  Streams* streams_ = nullptr;
  uint64_t owner_ = 0;
  bool hasStarted_ = false;
  std::shared_ptr<Work> lastFed_;
};

/// In serials.
struct Backlog {
  uint64_t latest = 0;
  uint64_t oldestUnfinished = 0;  ///< Above `latest` if there is none.
};

/// Any thread may use it.
class Streams {
 public:
  /// `onTurn` is called at the start of each turn.
  Streams(Regions& regions, RecordSink sink, std::function<void(Work&, bool isFirst)> onTurn);

  engine::WorkPointer submit(const engine::WorkFacts& facts,
                             std::span<const engine::WorkPointer> after);
  void hostLearns(const engine::WorkPointer& work);

  /// The command is about to set a flag that the host may be polling.
  void signalHost(Work& work);
  /// Whether no other command has started and not ended.
  bool runsAlone() const;

  /// No command starts or ends during the call.
  void withBacklog(const std::function<void(Backlog)>& act) const;
  void allocated(const engine::Allocation& allocation);
  /// By the command whose turn it is, or else by the host.
  void released(const engine::Allocation& allocation);

  /// For a fault of this thread. False if the guard has not caused it.
  bool handleFault(uint64_t address, bool writes, const std::function<HostStack()>& stack);

  /// The same for a fault in freed memory.
  bool openFreed(uint64_t address);
  /// For the child of a fork, which must not wait for a lock.
  bool mayHaveGuarded(uint64_t address) const { return guard_.spans(address); }
  /// Opens all pages for good.
  void stopGuarding();

 private:
  friend class Work;

  void begin(Work& work);
  void end(Work& work);
  std::vector<Trace> takeTraces(Work& work) const;
  void followFlags(Work& work, std::span<const Trace> traces);
  void findRaces(const Work& work, std::span<const Trace> traces) const;
  void learn(Moment& moment);
  void guardPages();
  std::shared_ptr<Work> ownWork(const engine::WorkPointer& work) const;

  Regions& regions_;
  RecordSink sink_;
  std::function<void(Work&, bool)> onTurn_;
  uint64_t identity_;
  /// A thread that holds it may fault on a guarded page.
  mutable std::recursive_mutex mutex_;
  Backup::Spares spares_;
  Timeline timeline_;
  PageGuard guard_;
  bool guards_ = true;
  std::set<uint64_t> staleRegions_;  ///< Those whose pages are to be guarded anew.
  uint64_t latest_ = 0;
  std::set<uint64_t> unfinished_;
  std::vector<Work*> running_;  ///< But for host functions.
};

}  // namespace lockstep::check
