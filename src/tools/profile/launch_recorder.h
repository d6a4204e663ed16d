#pragma once

#include <functional>

#include "tools/profile/access_meter.h"
#include "tools/profile/idle_lanes.h"
#include "tools/profile/instruction_fetch.h"

namespace lockstep::profile {

/// Turns the events of one launch into its Tally.
class LaunchRecorder {
 public:
  /// `tick` is called after each block, and now and then within a long one.
  LaunchRecorder(const Plan& plan, const engine::Launch& launch, unsigned width,
                 const Hardware& gpu, Workspace& workspace, std::vector<unsigned> sampleCosts,
                 std::function<void()> tick);

  std::unique_ptr<engine::BlockObserver> observeRunner();

  const Tally& tally() const { return tally_; }
  uint64_t blocksDone() const { return blocksDone_; }

 private:
  class Runner;

  void addFloatEvent(unsigned kind, const Probe& probe, uint64_t block, uint32_t firstThread,
                     unsigned threads);

  const Plan& plan_;
  const engine::Launch& launch_;
  unsigned width_;
  uint32_t processors_;
  Workspace& workspace_;
  std::function<void()> tick_;
  Tally tally_;
  AddressMap addresses_;
  InstructionFetch fetch_;
  AccessMeter accesses_;
  std::vector<uint64_t> lastDivergentRun_;  ///< By site: a run of its stretch.
  std::map<std::pair<uint32_t, unsigned>, size_t> floatEventIndices_;
  uint64_t blocksDone_ = 0;
};

}  // namespace lockstep::profile
