// Follows one runner's accesses in a trial. It doubts whatever Races would report, and more: it
// takes no flag for an order, and excuses nothing but stores of the same value within a block.
#pragma once

#include "tools/check/races/meaning.h"
#include "tools/check/trial/tags.h"
#include "tools/check/trial/trial.h"

namespace lockstep::check {

class Screen {
 public:
  Screen(const Scene& scene, Ordering& ordering, const Trial& trial, Trial::Part& part);

  void beginBlock();
  void endBlock();
  void access(const Access& access, const Meaning& meaning);
  /// The load has concerned no checker but this one, and nor would any within `allowed`.
  void noteQuietLoad(const Access& load, engine::Range allowed);
  void forgetQuietLoads() { std::ranges::fill(quietLoads_, QuietLoad()); }
  /// Does all that is needed, and gives true, for another such load at the same site.
  bool repeatsQuietLoad(const engine::Event& event, const CheckSite& site) {
    return quietLoads_[event.tag].allowed.size != 0 && event.lanes != 0 &&
           followQuietLoad(event, site);
  }
  void completeCopy(const CheckSite& site, unsigned thread, uint32_t offset, unsigned bytes);
  /// For a read of global memory, whose Definedness stays as it was until the trial ends.
  void requireDefined(const Access& access) const;
  void yielded(bool circles);

 private:
  struct QuietLoad {
    engine::Range allowed;
    std::shared_ptr<Region> region;
    ByteSet* footprint = nullptr;
  };

  bool followQuietLoad(const engine::Event& event, const CheckSite& site);
  void require(bool condition) const {
    if (!condition) scene_.giveUpTrial();
  }
  void accessGlobal(const Access& access, Role role);
  void accessShared(const Access& access, Role role);
  void noteGlobalAtomic(const Access& access, const Meaning& meaning);
  /// Compares the hulls in shared memory, once a barrier has put them in the past.
  void closePhase();

  const Scene& scene_;
  Ordering& ordering_;
  const Trial& trial_;
  Trial::Part& part_;
  Tags shared_;
  Tags global_;
  Hulls sharedHulls_;
  std::vector<QuietLoad> quietLoads_;  ///< By site.
  uint32_t phaseStart_ = 0;
  uint64_t endedBlocks_ = 0;
  uint64_t yields_ = 0;
  bool readsFlags_ = false;
};

}  // namespace lockstep::check
