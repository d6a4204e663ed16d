// What happens before what, as the threads of one block know it.
//
// The block has one time, which advances whenever threads synchronise. Barriers and __syncwarp only
// move a few numbers. Vector clocks are left for fences and for barriers of some of the waves.
#pragma once

#include <span>
#include <unordered_set>
#include <vector>

#include "tools/check/races/clock.h"
#include "tools/check/races/history.h"
#include "tools/check/scene.h"

namespace lockstep::check {

/// What has been released at each address.
using Releases = std::unordered_map<uint64_t, Clock>;

/// Lanes of one wave that have come to a barrier.
struct Arrival {
  unsigned wave = 0;
  uint64_t lanes = 0;
  bool waits = true;
  Clock knowledge = {};  ///< Only if they do not wait, and so go on to learn more.
};

class Ordering {
 public:
  /// `ofLaunch` holds the releases that reach other blocks.
  Ordering(const Scene& scene, Releases& ofLaunch);

  void beginBlock();

  uint32_t now() const { return now_; }
  uint32_t barrierTime() const { return barrierTime_; }

  uint32_t syncTimeOf(unsigned wave) const { return waves_[wave].syncTime; }
  /// Whether every thread of the block comes after this access of the block.
  bool isPast(const Stamp& stamp) const { return stamp.time <= barrierTime_; }

  bool precedes(const Stamp& stamp, unsigned thread) {
    if (stamp.block == static_cast<uint32_t>(scene_.block)) {
      if (isPast(stamp) || (stamp.thread == thread && stamp.time != Stamp::kRunning)) return true;
      if ((stamp.thread ^ thread) < scene_.waveSize && precedesInWave(stamp, thread)) return true;
    }
    return !threads_.empty() && covers(threads_[thread].known, stamp);
  }

  bool covers(const Clock& clock, const Stamp& stamp);
  bool knows(unsigned thread, uint64_t party, uint32_t time);

  /// Whether it would precede, had the thread made a fence since it last read a flag.
  bool precedesButForFence(const Stamp& stamp, unsigned thread);

  /// Whether the thread comes after an atomic access to a flag, having since read that flag.
  bool followsAtFlag(const Stamp& stamp, unsigned thread, uint64_t word) const;

  void passBarrier();
  /// A barrier of only some waves.
  void passBarrier(std::span<const Arrival> arrivals);
  /// All that the wave has done and knows, for such a barrier.
  Clock knowledgeAtBarrier(unsigned wave, uint64_t lanes);
  void synchronise(unsigned wave, uint64_t lanes, bool wholeWave);
  /// A shuffle or a vote. The lanes' earlier reads are over, but their writes may not be.
  void converge(unsigned wave, uint64_t lanes);

  /// All that these lanes have done and know.
  Clock release(unsigned wave, uint64_t lanes);
  void acquire(unsigned wave, uint64_t lanes, const Clock& clock);
  /// What any of the threads has learnt from others.
  Clock knowledgeOfBlock() const;

  void fence(unsigned wave, uint64_t lanes, ir::Order order, ir::Scope scope);
  bool hasFenced(unsigned thread) const {
    return !threads_.empty() && !threads_[thread].released[kBlock].empty();
  }
  void noteGlobalWrite(unsigned wave, uint64_t lanes) { waves_[wave].unfenced |= lanes; }

  // Volatile and atomic accesses. An address in shared memory is generic.
  void observe(unsigned thread, uint64_t address, unsigned bytes, ir::Order order, ir::Scope scope);
  void publish(unsigned thread, uint64_t address, ir::Order order, ir::Scope scope, bool replaces);
  void advance();

 private:
  /// How far a fence reaches.
  enum Reach : uint8_t { kBlock, kDevice };

  struct Thread {
    Clock known;
    std::array<Clock, 2> seen;      ///< By Reach: what a fence would add to `known`.
    std::array<Clock, 2> released;  ///< By Reach: what a flag's store would pass on.

    void join(const Thread& other);
    bool operator==(const Thread&) const = default;
  };

  struct Wave {
    uint32_t syncTime = 0;
    uint32_t partialSyncTime = 0;
    uint64_t unfenced = 0;  ///< Lanes that have written global memory since their last fence.
    std::array<uint32_t, 64> convergeTimes{};
    /// By lane, then by other lane. Empty until only some lanes synchronise.
    std::vector<std::array<uint32_t, 64>> laneTimes;
  };

  bool precedesInWave(const Stamp& stamp, unsigned thread) const;
  Thread& stateOf(unsigned thread);
  Clock knowledgeOfWave(unsigned wave) const;
  Clock knowledgeOf(unsigned thread, Clock ofWave);
  void addTo(Thread& pooled, unsigned wave, uint64_t lanes) const;

  const Scene& scene_;
  Releases& ofLaunch_;
  Releases ofBlock_;
  std::unordered_set<uint64_t> flagsRead_;  ///< Words, by generic address.
  uint32_t now_ = 1;
  uint32_t barrierTime_ = 0;
  bool fencedSinceBarrier_ = false;
  std::vector<Wave> waves_;
  std::vector<Thread> threads_;  ///< Empty until one needs a clock.

  struct LastLookUp {
    Clock clock;
    uint64_t party = 0;
    std::optional<uint32_t> time;
  };
  LastLookUp last_;
  LastLookUp lastOfUnit_;
};

}  // namespace lockstep::check
