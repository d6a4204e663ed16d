#pragma once

#include <map>
#include <vector>

#include "lockstep/profile.h"

namespace lockstep::profile {

/// What has been seen of one launch so far.
struct Tally {
  struct StretchCounts {
    uint64_t runs = 0;
    uint64_t lanes = 0;
  };

  bool wantsSample(uint32_t site, unsigned cost) const { return cost > sampleCosts[site]; }

  void keepSample(uint32_t site, WaveSample sample) {
    sampleCosts[site] = std::max(sample.cost, 1U);
    samples[site] = std::move(sample);
  }

  std::vector<StretchCounts> stretches;
  std::vector<Counters> sites;
  std::vector<unsigned> sampleCosts;  ///< By site: the highest in this launch or an earlier one.
  std::map<uint32_t, WaveSample> samples;                 ///< By site.
  std::map<uint32_t, MemoryEstimates> instructionMisses;  ///< By instruction.
  std::vector<FloatEvent> floatEvents;
};

}  // namespace lockstep::profile
