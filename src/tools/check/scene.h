// What every checker is given: the kernel, the launch and the block that it is looking at.
#pragma once

#include <mutex>
#include <string>

#include "tools/check/plan.h"
#include "tools/check/races/value_flow.h"
#include "tools/check/reporter.h"

namespace lockstep::check {

/// What a kernel's first note says about the way it was built.
struct Build {
  bool forCheck = false;
  bool maySpeculate = true;  ///< Loads may have been moved out of their conditions.
  bool optimised = true;
};

struct CheckedKernel {
  std::string name;
  std::string moduleName;
  const ir::Program& program;
  uint64_t id = 0;
  Plan plan;
  Reporter reporter;
  bool spansProcessors = false;  ///< A block's waves need not share the nearest cache.
  Build build = {};
  std::once_flag buildIsRead = {};
  std::optional<ValueFlow> valueFlow = {};  ///< Studied at the first race.

  /// A wave branches as one, and cannot wait for lanes that are switched off.
  bool masksLanes() const { return program.divergence == ir::Divergence::ByMask; }
  /// The code no longer shows which lanes were meant to wait for which.
  bool lanesInStep() const { return masksLanes() && !build.forCheck; }
};

struct BlockShadow;

struct Scene {
  Scene(CheckedKernel& kernel, const engine::Launch& launch);

  /// The lanes of `wave` that hold a thread.
  uint64_t lanesOf(unsigned wave) const;
  unsigned threadOf(unsigned wave, unsigned lane) const { return wave * waveSize + lane; }
  unsigned firstThread(unsigned wave, uint64_t lanes) const;

  /// "warp" or "wave", as the target's users say.
  const char* waveWord() const { return kernel.masksLanes() ? "wave" : "warp"; }

  FindingPlace place(uint32_t origin, unsigned thread, std::string role = {}) const {
    return placeInBlock(origin, block, thread, std::move(role));
  }
  FindingPlace placeInBlock(uint32_t origin, uint64_t inBlock, unsigned thread,
                            std::string role) const;

  FindingRecord finding(std::string message, std::vector<FindingPlace> places,
                        size_t identifyingPlaces = 1) const;

  template <class Describe>
  void report(const Reporter::Key& key, uint64_t count, Describe describe) const {
    isOnTrial ? giveUpTrial() : kernel.reporter.report(key, count, describe);
  }

  void giveUpTrial() const { launch.control->cancel(); }

  CheckedKernel& kernel;
  const engine::Launch& launch;
  const unsigned waveSize;
  const unsigned threads;
  const unsigned waves;
  uint64_t block = 0;
  BlockShadow* shadow = nullptr;
  bool isOnTrial = false;
};

/// As in "read", or for a request to a unit "read by a copy".
std::string describeAccess(const CheckSite& site, bool writes);
/// Of a request to a unit, as in "copy".
const char* nameOfWork(const CheckSite& site);

/// As in "lanes 0-15, 20".
std::string describeLanes(uint64_t lanes);

}  // namespace lockstep::check
