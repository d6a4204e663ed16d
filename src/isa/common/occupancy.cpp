#include "isa/common/occupancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "support/bits.h"
#include "support/text.h"

namespace lockstep::isa {
namespace {

constexpr unsigned kUsualBlock = 256;
constexpr unsigned kLargestBlock = 1024;
constexpr unsigned kUnlimited = 1024;

Residency residencyInBlocksOf(unsigned threads, const Target& target, Demand demand) {
  demand.blockThreads = threads;
  return residencyOf(target, demand);
}

/// Of the sizes that come nearest to `waves`, the kernel's own bound, or the nearest to the usual.
unsigned blockSizeFor(unsigned waves, const Target& target, const Demand& demand) {
  const unsigned largest = demand.maxBlockThreads;
  const unsigned usual = largest < kLargestBlock ? largest : kUsualBlock;
  const auto distance = [](unsigned a, unsigned b) { return a < b ? b - a : a - b; };
  const auto demerit = [&](unsigned threads) {
    const Residency limits = residencyInBlocksOf(threads, target, demand);
    return std::tuple(limits.blocks == 0, distance(limits.waves(), waves),
                      distance(limits.wholeBlockWaves, waves), distance(threads, usual));
  };
  unsigned best = largest;
  for (unsigned threads = demand.lanes; threads < largest; threads += demand.lanes) {
    if (demerit(threads) < demerit(best)) best = threads;
  }
  return best;
}

/// llc reports the better of the smallest block and the largest.
unsigned defaultBlockSize(const Target& target, const Demand& demand) {
  if (!target.features.isMachineCode) return blockSizeFor(kUnlimited, target, demand);
  return blockSizeFor(std::max(residencyInBlocksOf(1, target, demand).waves(),
                               residencyInBlocksOf(demand.maxBlockThreads, target, demand).waves()),
                      target, demand);
}

std::string limitOf(const Target& target, const Residency& limits) {
  if (limits.waves() >= limits.most) return {};
  if (limits.byBlockSize == limits.waves()) return "block size";
  std::vector<std::string> names;
  if (limits.byRegisters == limits.waves())
    names.push_back(fmt::format("{}s", target.features.registerNoun));
  if (limits.byShared == limits.waves()) names.emplace_back("shared memory");
  return join(names, " and ");
}

std::string nextStepFrom(const Target& target, const Demand& demand) {
  const Residency limits = residencyOf(target, demand);
  const unsigned waves = limits.waves();
  Demand next = demand;
  std::vector<std::string> changes;
  if (waves >= limits.most) return {};
  if (limits.byBlockSize == waves) {
    next.blockThreads = blockSizeFor(kUnlimited, target, demand);
    changes.push_back(fmt::format("a block of {} threads", next.blockThreads));
  } else {
    while (next.registers > 1 && residencyOf(target, next).byRegisters <= waves) --next.registers;
    const unsigned granule = sharedGranuleOf(target);
    next.sharedBytes = std::min<uint64_t>(next.sharedBytes, target.sharedBytesPerProcessor);
    while (next.sharedBytes > 0 && residencyOf(target, next).byShared <= waves) {
      next.sharedBytes = (next.sharedBytes - 1) / granule * granule;
    }
  }
  if (const unsigned fewer = demand.registers - next.registers; fewer != 0) {
    changes.push_back(
        fmt::format("{} fewer {}{}", fewer, target.features.registerNoun, fewer > 1 ? "s" : ""));
  }
  if (const uint64_t fewer = demand.sharedBytes - next.sharedBytes; fewer != 0) {
    changes.push_back(fmt::format("{} fewer bytes of shared memory", fewer));
  }
  const unsigned gained = residencyOf(target, next).waves();
  if (gained <= waves) return {};
  return fmt::format("{} gives {} {}s instead of {}", join(changes, " with "), gained,
                     target.features.waveNoun, waves);
}

}  // namespace

Occupancy occupancyOf(const Target& target, Demand demand) {
  demand.maxBlockThreads = std::clamp(demand.maxBlockThreads, 1U, kLargestBlock);
  if (demand.blockThreads == 0) demand.blockThreads = defaultBlockSize(target, demand);
  const Residency limits = residencyOf(target, demand);
  const std::string_view mode = demand.wgpMode ? "WGP" : "CU";
  Occupancy occupancy{.lanes = demand.lanes,
                      .mode = std::string(target.features.pairsProcessors ? mode : ""),
                      .blockThreads = demand.blockThreads,
                      .waves = limits.waves(),
                      .maxWaves = limits.most,
                      .limit = limitOf(target, limits),
                      .nextStep = nextStepFrom(target, demand)};
  if (demand.blockThreads > demand.maxBlockThreads) {
    occupancy.waves = 0;
    occupancy.limit = fmt::format("the kernel's bound of {} threads", demand.maxBlockThreads);
    occupancy.nextStep.clear();
    return occupancy;
  }
  // The compiler pads the descriptor up to any limit that it sees; only a lower one is its doing.
  demand.registers = std::max(demand.registers, demand.reservedRegisters);
  const Residency reserved = residencyOf(target, demand);
  if (reserved.waves() < limits.waves()) {
    occupancy.waves = reserved.waves();
    occupancy.limit = "VGPRs that are reserved but not used";
    occupancy.nextStep = fmt::format("reserving only the VGPRs in use gives {} waves instead of {}",
                                     limits.waves(), reserved.waves());
  }
  occupancy.blocks = reserved.blocks;
  occupancy.wholeBlockWaves = reserved.wholeBlockWaves;
  return occupancy;
}

void describeOccupancy(const Target& target, Demand demand, InspectedKernel& kernel) {
  kernel.occupancy = {occupancyOf(target, demand)};
  if (target.features.pairsProcessors && target.features.hasWave64) {
    demand.reservedRegisters = 0;
    for (const unsigned differences : {1, 2, 3}) {
      Demand other = demand;
      if ((differences & 1) != 0) other.wgpMode = !demand.wgpMode;
      if ((differences & 2) != 0) other.lanes = demand.lanes == 32 ? 64 : 32;
      kernel.occupancy.push_back(occupancyOf(target, other));
    }
  }
  demand.blockThreads = kernel.occupancy.front().blockThreads;
  const unsigned mostRegisters = target.features.mostRegisters;
  for (demand.registers = 1; demand.registers <= mostRegisters; ++demand.registers) {
    kernel.wavesByRegisters.push_back(residencyOf(target, demand).waves());
  }
}

}  // namespace lockstep::isa
