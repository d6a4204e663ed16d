// A launch as a row of moments, along which the user moves either way.
//
// Going back takes two more runs from the launch's start: one up to the present, to find the last
// moment that fits, and one up to that moment.
#pragma once

#include "tools/debug/history.h"
#include "tools/debug/link.h"

namespace lockstep::debug {

class Timeline {
 public:
  Timeline(Link& link, KernelMap& map, Link::Placed& placed, const engine::Launch& launch,
           uint64_t id);

  void add(const Threads& threads) { runners_.push_back(&threads); }
  void remove(const Threads& threads) { std::erase(runners_, &threads); }
  void beginBlock(uint64_t block);

  /// Notes what is about to be overwritten.
  void prepare(const Threads& threads, unsigned wave, const Writes& writes, bool mayBeGlobal);
  void pass(const Moment& moment);
  void fault(const engine::Fault& fault);
  /// The checker has found something at the lanes' instruction. It counts only the first time.
  void find(const Moment& moment, const std::string& record);

  /// The launch is to start again; until it does, what it does is of no account.
  bool isRewinding() const { return isRewinding_; }
  void rewind();
  void end();

  History history;

 private:
  enum class Mode : uint8_t { Forward, Searching, Returning };

  struct Mark {
    uint64_t time = 0;
    uint64_t trail = 0;
    Stop stop;
  };

  void arrive(const std::optional<Stop>& stop);
  void finishSearch();
  void restart(Mode mode);
  void halt(const Stop& stop);
  void resume(Goal goal, const Stop& from);
  Json answer(const Json& request, const Stop& stop);
  void describeWrite(Stop& stop, const Threads& threads) const;
  const Threads* runnerOf(uint64_t block) const;
  std::vector<const Target*> targets() const;

  Link& link_;
  KernelMap& map_;
  Link::Placed& placed_;
  const engine::Launch& launch_;
  uint64_t id_;
  StopFinder finder_;
  std::vector<const Threads*> runners_;
  std::vector<bool> hasBegun_;                 ///< By block.
  std::map<uint64_t, std::string> oldValues_;  ///< By a target's address.

  Mode mode_ = Mode::Forward;
  bool isRewinding_ = false;
  uint64_t now_ = 0;
  uint64_t furthest_ = 0;
  uint64_t trail_ = 0;  ///< A hash of the moments so far, to tell whether a run has strayed.
  Mark present_;        ///< Where a search has started from.
  std::optional<Mark> found_;
  std::optional<Mark> firstLine_;
};

}  // namespace lockstep::debug
