// Most launches have no bug, and to show that takes far less than to describe one. So a launch
// first runs *on trial*: on all cores, with a Screen in the place of Races. At the first doubt its
// writes are undone, and it runs again on one core with all the checkers. Only that run makes
// findings, and so they do not depend on the number of cores.
#pragma once

#include <deque>
#include <mutex>

#include "tools/check/streams/streams.h"
#include "tools/check/sync/spins.h"
#include "tools/check/trial/claims.h"
#include "tools/check/trial/hulls.h"
#include "tools/check/uninitialized/uninitialized.h"

namespace lockstep::check {

/// What the trials of a kernel have taught.
struct Lessons {
  explicit Lessons(size_t places) : tagsShared(places), tagsGlobal(places) {}

  // By place: whether its reads or atomics need tags.
  std::vector<bool> tagsShared;
  std::vector<bool> tagsGlobal;
  /// Its results depend on the order of its atomics, which several cores would leave to chance.
  bool needsOrder = false;
  unsigned failures = 0;
  uint64_t launchesToSkip = 0;
};

class Trial {
 public:
  enum class Verdict : uint8_t { Passed, TryAgain, Failed };

  /// What one runner has to itself.
  struct Part {
    Part(Backup& backup, size_t places) : footprint(&backup), hulls(places) {}

    Footprint footprint;
    Hulls hulls;  ///< In global memory.
    Claims claims;
    std::set<uint16_t> shouldTagShared;
    std::set<uint16_t> shouldTagGlobal;
    uint32_t atomicKinds = 0;  ///< A bit for each that it has made in global memory.
    bool needsOrder = false;
    bool definesMemory = false;
    // In the place of the device's.
    DeviceProgress progress;
    TaintSources taintSources;
    uint64_t startedBlocks = 0;
  };

  Trial(Lessons& lessons, Work& work, Regions& regions, bool isParallel, unsigned attempt);

  bool isParallel() const { return isParallel_; }
  const Lessons& lessons() const { return lessons_; }
  /// Any thread may call it.
  Part& addPart();
  /// Once the runners are gone. Keeps what they have done, or undoes it.
  Verdict end(bool wasStopped);
  void keep();

 private:
  /// True if there was something to learn.
  bool learn();
  void undo();

  Lessons& lessons_;
  Work& work_;
  Regions& regions_;
  bool isParallel_;
  unsigned attempt_;
  std::mutex mutex_;
  std::deque<Part> parts_;
};

}  // namespace lockstep::check
