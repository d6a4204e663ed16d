// Decides which blocks of a launch a worker runs next. A cluster counts as one block here.
//
// Blocks start in order, in chunks that take a fraction of a millisecond. A block that yields is
// parked with its runner, and the rest of its chunk is handed out again first. A yield may only
// mean a long loop over atomics, and each parked block holds its registers, so further blocks start
// gradually: one for each interval in which none has finished, up to kMaxResidentBlocks. In a
// cooperative launch all start at once.
#pragma once

#include <list>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "support/seeded_choices.h"
#include "virtual_gpu/device/launch/contention.h"
#include "virtual_gpu/device/scheduling/scheduler.h"
#include "virtual_gpu/engine/kernel.h"

namespace lockstep::device {

/// One worker's share for one turn.
struct Assignment {
  /// Null until a worker makes one. It holds a block if that has yielded.
  std::unique_ptr<engine::BlockRunner> runner;
  const engine::RunnableKernel* kernel =
      nullptr;                ///< What made the runner, unless that took a block over.
  engine::BlockRange blocks;  ///< Empty when a block is only to be resumed.
  uint64_t firstBlock = 0;
  Clock::duration timeInBlock{};  ///< With that of other blocks while none has finished.

  bool resumes() const { return blocks.next == blocks.end; }
};

/// How far a launch had come when it was stopped.
struct Progress {
  uint64_t unstartedBlocks = 0;
  std::map<uint64_t, std::vector<engine::LanePosition>> positionsByBlock;
};

/// Not thread-safe.
class BlockDispenser {
 public:
  struct Options {
    bool cooperative = false;
    /// A worker gets several blocks even if they are slow, for them to take over.
    bool inBatches = false;
    bool mayContend = false;  ///< See ContentionMeter.
    /// If not 0, it seeds the order of blocks, among as many as a GPU would hold at once.
    uint64_t schedule = 0;
    bool isBrief = false;  ///< One worker is to get all blocks at once.
  };

  BlockDispenser(uint64_t blocks, unsigned workers, Options options);

  bool wantsOneWorker() const { return workers_ == 1 || (meter_ && meter_->wantsOneWorker()); }

  bool offersWork() const {
    if (inHand_ != 0 && wantsOneWorker()) return false;
    return !parked_.empty() || mayStartBlocks();
  }

  /// Only while it offersWork().
  Assignment take(Clock::time_point now);
  void giveBack(Assignment assignment, engine::RunStatus status, Clock::time_point start,
                Clock::time_point end);

  /// Whether every assignment has been given back.
  bool idle() const { return inHand_ == 0; }
  bool finished() const { return idle() && parked_.empty() && unstartedCount_ == 0; }

  /// An estimate of how long the workers will take over the blocks that have not started.
  Clock::duration timeAhead() const;
  /// How many of those blocks each worker has to run, within a bound that keeps products in range.
  int64_t roundsAhead() const;

  /// In all turns so far.
  Clock::duration timeSpent() const { return timeSoFar_; }

  /// Only while it is idle().
  Progress progress() const;

  /// Destroys the runners.
  void clear();

 private:
  bool mayStartBlocks() const;
  bool prefersToStart(Clock::time_point now) const;
  Assignment startBlocks();
  Assignment resumeBlock();
  engine::BlockRange takeUnstarted();
  engine::BlockRange takeAnyUnstarted();
  void returnUnstarted(engine::BlockRange blocks);

  unsigned workers_;
  bool cooperative_;
  uint64_t leastChunk_;
  std::optional<SeededChoices> choices_;
  std::map<uint64_t, uint64_t> unstarted_;  ///< From the first block of a range to its end.
  uint64_t unstartedCount_ = 0;
  std::list<Assignment> parked_;
  std::optional<ContentionMeter> meter_;
  std::vector<Assignment> spare_;
  unsigned inHand_ = 0;
  bool oldestsTurn_ = false;
  uint64_t chunkBlocks_ = 1;
  Clock::duration timePerBlock_{};  ///< Of the latest chunk.
  Clock::duration timeSoFar_{};
  Clock::duration timeSinceProgress_{};
  uint64_t startedBlocks_ = 0;
  Clock::time_point lastProgress_{};
};

}  // namespace lockstep::device
