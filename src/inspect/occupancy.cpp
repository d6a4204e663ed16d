// Each resource allows some number of waves, and the least of those fit. For RDNA3 that figure is
// llc's, which rounds neither the VGPRs' limit down to whole blocks nor LDS up to whole granules.
// The count of blocks does both, as NVIDIA's rules do throughout.
#include "inspect/occupancy.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "support/bits.h"
#include "support/text.h"

namespace lockstep::inspection {
namespace {

constexpr unsigned kUsualBlock = 256;
constexpr unsigned kLargestBlock = 1024;
constexpr unsigned kUnlimited = 1024;

struct Limits {
  unsigned most = 0;
  unsigned byRegisters = 0;
  unsigned byShared = 0;
  unsigned byBlockSize = 0;
  unsigned blocks = 0;
  unsigned wholeBlockWaves = 0;

  unsigned waves() const { return std::min({byRegisters, byShared, byBlockSize}); }
};

unsigned sharedGranuleOf(const Target& target) {
  return target.vendor == Vendor::Amd ? 1024 : target.major >= 8 ? 128 : 256;
}

Limits rdna3Limits(const Target& target, const Demand& demand) {
  constexpr unsigned kWavesPerSimd = 16;
  constexpr unsigned kRegisterGranules = 64;
  constexpr unsigned kBarriersPerCu = 16;
  const unsigned computeUnits = demand.wgpMode ? 2 : 1;
  const unsigned simds = 2 * computeUnits;
  const unsigned blockWaves = divideRoundingUp(demand.blockThreads, demand.lanes);
  const auto wavesOf = [&](unsigned blocks) {
    return std::min<unsigned>(divideRoundingUp(blocks * blockWaves, simds), kWavesPerSimd);
  };
  const unsigned granules =
      divideRoundingUp(std::max(demand.registers, 1U), demand.lanes == 32 ? 24 : 12);
  const unsigned byRegisters = std::min(kRegisterGranules / granules, kWavesPerSimd);
  const auto blocksByShared = [&](uint64_t bytes) -> unsigned {
    if (bytes > target.maxSharedBytesPerBlock) return 0;
    return bytes == 0 ? kUnlimited : target.sharedBytesPerProcessor / 2 * computeUnits / bytes;
  };
  // A block of one wave needs no barrier.
  const unsigned blocksBySize =
      std::min(kWavesPerSimd * simds / blockWaves,
               blockWaves == 1 ? kUnlimited : kBarriersPerCu * computeUnits);
  const unsigned blocks =
      std::min({byRegisters * simds / blockWaves, blocksBySize,
                blocksByShared(alignUp(demand.sharedBytes, sharedGranuleOf(target)))});
  return {kWavesPerSimd,         byRegisters, wavesOf(blocksByShared(demand.sharedBytes)),
          wavesOf(blocksBySize), blocks,      wavesOf(blocks)};
}

Limits nvidiaLimits(const Target& target, const Demand& demand) {
  constexpr unsigned kPartitions = 4;
  constexpr unsigned kRegistersPerPartition = 16384;
  const unsigned most = target.maxThreadsPerProcessor / 32;
  const unsigned blockWaves = divideRoundingUp(demand.blockThreads, 32);
  const unsigned waveRegisters = alignUp(std::max(demand.registers, 1U) * 32, 256);
  const unsigned byRegisters = kRegistersPerPartition / waveRegisters * kPartitions / blockWaves;
  // Since sm_80 the system keeps 1 KiB for each block.
  const uint64_t shared =
      alignUp(demand.sharedBytes + (target.major >= 8 ? 1024 : 0), sharedGranuleOf(target));
  const unsigned byShared = demand.sharedBytes > target.maxSharedBytesPerBlock ? 0
                            : shared == 0 ? kUnlimited
                                          : target.sharedBytesPerProcessor / shared;
  const unsigned bySize = std::min(most / blockWaves, target.maxBlocksPerProcessor);
  const unsigned blocks = std::min({byRegisters, byShared, bySize});
  return {most,   byRegisters * blockWaves, byShared * blockWaves, bySize * blockWaves,
          blocks, blocks * blockWaves};
}

Limits limitsOf(const Target& target, const Demand& demand) {
  return target.vendor == Vendor::Amd ? rdna3Limits(target, demand) : nvidiaLimits(target, demand);
}

Limits limitsInBlocksOf(unsigned threads, const Target& target, Demand demand) {
  demand.blockThreads = threads;
  return limitsOf(target, demand);
}

/// Of the sizes that come nearest to `waves`, the kernel's own bound, or the nearest to the usual.
unsigned blockSizeFor(unsigned waves, const Target& target, const Demand& demand) {
  const unsigned largest = demand.maxBlockThreads;
  const unsigned usual = largest < kLargestBlock ? largest : kUsualBlock;
  const auto distance = [](unsigned a, unsigned b) { return a < b ? b - a : a - b; };
  const auto demerit = [&](unsigned threads) {
    const Limits limits = limitsInBlocksOf(threads, target, demand);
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
  if (target.vendor != Vendor::Amd) return blockSizeFor(kUnlimited, target, demand);
  return blockSizeFor(std::max(limitsInBlocksOf(1, target, demand).waves(),
                               limitsInBlocksOf(demand.maxBlockThreads, target, demand).waves()),
                      target, demand);
}

std::string_view registersOn(const Target& target) {
  return target.vendor == Vendor::Amd ? "VGPR" : "register";
}

std::string limitOf(const Target& target, const Limits& limits) {
  if (limits.waves() >= limits.most) return {};
  if (limits.byBlockSize == limits.waves()) return "block size";
  std::vector<std::string> names;
  if (limits.byRegisters == limits.waves())
    names.push_back(fmt::format("{}s", registersOn(target)));
  if (limits.byShared == limits.waves()) names.emplace_back("shared memory");
  return join(names, " and ");
}

std::string nextStepFrom(const Target& target, const Demand& demand) {
  const Limits limits = limitsOf(target, demand);
  const unsigned waves = limits.waves();
  Demand next = demand;
  std::vector<std::string> changes;
  if (waves >= limits.most) return {};
  if (limits.byBlockSize == waves) {
    next.blockThreads = blockSizeFor(kUnlimited, target, demand);
    changes.push_back(fmt::format("a block of {} threads", next.blockThreads));
  } else {
    while (next.registers > 1 && limitsOf(target, next).byRegisters <= waves) --next.registers;
    const unsigned granule = sharedGranuleOf(target);
    next.sharedBytes = std::min<uint64_t>(next.sharedBytes, target.sharedBytesPerProcessor);
    while (next.sharedBytes > 0 && limitsOf(target, next).byShared <= waves) {
      next.sharedBytes = (next.sharedBytes - 1) / granule * granule;
    }
  }
  if (const unsigned fewer = demand.registers - next.registers; fewer != 0) {
    changes.push_back(
        fmt::format("{} fewer {}{}", fewer, registersOn(target), fewer > 1 ? "s" : ""));
  }
  if (const uint64_t fewer = demand.sharedBytes - next.sharedBytes; fewer != 0) {
    changes.push_back(fmt::format("{} fewer bytes of shared memory", fewer));
  }
  const unsigned gained = limitsOf(target, next).waves();
  if (gained <= waves) return {};
  return fmt::format("{} gives {} {} instead of {}", join(changes, " with "), gained,
                     target.vendor == Vendor::Amd ? "waves" : "warps", waves);
}

}  // namespace

Occupancy occupancyOf(const Target& target, Demand demand) {
  demand.maxBlockThreads = std::clamp(demand.maxBlockThreads, 1U, kLargestBlock);
  if (demand.blockThreads == 0) demand.blockThreads = defaultBlockSize(target, demand);
  const Limits limits = limitsOf(target, demand);
  const std::string_view mode = demand.wgpMode ? "WGP" : "CU";
  Occupancy occupancy{.lanes = demand.lanes,
                      .mode = std::string(target.vendor == Vendor::Amd ? mode : ""),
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
  const Limits reserved = limitsOf(target, demand);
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
  if (target.vendor == Vendor::Amd) {
    demand.reservedRegisters = 0;
    for (const unsigned differences : {1, 2, 3}) {
      Demand other = demand;
      if ((differences & 1) != 0) other.wgpMode = !demand.wgpMode;
      if ((differences & 2) != 0) other.lanes = demand.lanes == 32 ? 64 : 32;
      kernel.occupancy.push_back(occupancyOf(target, other));
    }
  }
  demand.blockThreads = kernel.occupancy.front().blockThreads;
  const unsigned mostRegisters = target.vendor == Vendor::Amd ? 256 : 255;
  for (demand.registers = 1; demand.registers <= mostRegisters; ++demand.registers) {
    kernel.wavesByRegisters.push_back(limitsOf(target, demand).waves());
  }
}

}  // namespace lockstep::inspection
