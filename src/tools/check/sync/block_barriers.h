// Follows a block's barriers: tells the race checker when one completes, and reports those that
// threads reach from different places.
#pragma once

#include "tools/check/races/ordering.h"
#include "tools/check/sync/bypasses.h"
#include "virtual_gpu/engine/barriers.h"

namespace lockstep::check {

class BlockBarriers {
 public:
  BlockBarriers(const Scene& scene, Ordering& ordering, Bypasses& bypasses)
      : scene_(scene), ordering_(ordering), bypasses_(bypasses), announced_(scene.waves) {}

  void beginBlock();

  uint64_t liveLanes(unsigned wave) const { return barriers_.liveLanes(wave); }

  /// The build's note that these lanes are at a __syncthreads.
  void announce(const engine::Event& event, const CheckSite& site);

  /// From now on, threads may not exit before a barrier.
  void requireAll() { needsAll_ = true; }

  /// These give true if a barrier has completed.
  bool arrive(const engine::Event& event, const CheckSite& site);
  bool exit(const engine::Event& event);

 private:
  struct Visitor {
    Arrival arrival;
    uint64_t activeLanes = 0;
    const CheckSite* site = nullptr;
    bool isSyncthreads = false;
  };

  bool completeIfDue(unsigned barrier, const Visitor& witness);
  void checkPlaces(std::span<const Visitor> visitors);
  void checkAbsences(std::span<const Visitor> visitors);

  const Scene& scene_;
  Ordering& ordering_;
  Bypasses& bypasses_;
  engine::Barriers barriers_;  ///< Kept in step with the engine's.
  std::array<std::vector<Visitor>, engine::Barriers::kCount> visitors_;
  bool needsAll_ = false;
  bool diverged_ = false;  ///< The rest of the block's barriers are out of step, and no news.
  std::vector<uint64_t> announced_;  ///< By wave.
};

}  // namespace lockstep::check
