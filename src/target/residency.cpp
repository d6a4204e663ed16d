// Each resource allows some number of waves, and the least of those fit. For AMD that figure is
// llc's, which rounds neither the VGPRs' limit down to whole blocks nor LDS up to whole granules.
// The count of blocks does both, as NVIDIA's rules do throughout.
#include "target/residency.h"

#include "support/bits.h"
#include "target/amd_chips.h"

namespace lockstep {
namespace {

constexpr unsigned kUnlimited = 1024;

/// From gfx10 on, each wave has all the SGPRs that it can name.
unsigned wavesByScalars(const Target& target, unsigned count) {
  if (target.major >= 10) return kUnlimited;
  return count <= 80 ? 10 : count <= 88 ? 9 : count <= 100 ? 8 : 7;
}

Residency amdResidency(const Target& target, const Demand& demand) {
  constexpr unsigned kBarriersPerCu = 16;
  const AmdChip& chip = chipOf(target);
  const bool pairs = target.features.pairsProcessors;
  const unsigned computeUnits = pairs && demand.wgpMode ? 2 : 1;
  const unsigned simds = pairs ? 2 * computeUnits : 4;
  const unsigned sharedBytes = target.sharedBytesPerProcessor * simds / 4;
  const unsigned blockWaves = divideRoundingUp(demand.blockThreads, demand.lanes);
  const auto wavesOf = [&](unsigned blocks) {
    return std::min<unsigned>(divideRoundingUp(blocks * blockWaves, simds), chip.wavesPerSimd);
  };
  const unsigned granules = divideRoundingUp(
      std::max(demand.registers, 1U), chip.vgprGranule * usualWaveSize(target) / demand.lanes);
  const unsigned byRegisters =
      std::min({std::max(chip.vgprs / chip.vgprGranule / granules, 1U), chip.wavesPerSimd,
                wavesByScalars(target, demand.scalarRegisters)});
  const auto blocksByShared = [&](uint64_t bytes) -> unsigned {
    if (bytes > target.maxSharedBytesPerBlock) return 0;
    return bytes == 0 ? kUnlimited : sharedBytes / bytes;
  };
  // A block of one wave needs no barrier.
  const unsigned blocksBySize =
      std::min(chip.wavesPerSimd * simds / blockWaves,
               blockWaves == 1 ? kUnlimited : kBarriersPerCu * computeUnits);
  const unsigned blocks =
      std::min({byRegisters * simds / blockWaves, blocksBySize,
                blocksByShared(alignUp(demand.sharedBytes, sharedGranuleOf(target)))});
  return {chip.wavesPerSimd,     byRegisters, wavesOf(blocksByShared(demand.sharedBytes)),
          wavesOf(blocksBySize), blocks,      wavesOf(blocks)};
}

Residency nvidiaResidency(const Target& target, const Demand& demand) {
  constexpr unsigned kPartitions = 4;
  constexpr unsigned kRegistersPerPartition = 16384;
  const unsigned most = target.maxThreadsPerProcessor / 32;
  const unsigned blockWaves = divideRoundingUp(demand.blockThreads, 32);
  const unsigned waveRegisters = alignUp(std::max(demand.registers, 1U) * 32, 256);
  const unsigned byRegisters = kRegistersPerPartition / waveRegisters * kPartitions / blockWaves;
  const uint64_t shared =
      alignUp(demand.sharedBytes + target.reservedSharedBytes(), sharedGranuleOf(target));
  const unsigned byShared = demand.sharedBytes > target.maxSharedBytesPerBlock ? 0
                            : shared == 0 ? kUnlimited
                                          : target.sharedBytesPerProcessor / shared;
  const unsigned bySize = std::min(most / blockWaves, target.maxBlocksPerProcessor);
  const unsigned blocks = std::min({byRegisters, byShared, bySize});
  return {most,   byRegisters * blockWaves, byShared * blockWaves, bySize * blockWaves,
          blocks, blocks * blockWaves};
}

}  // namespace

unsigned sharedGranuleOf(const Target& target) {
  if (target.vendor() == Vendor::Amd) return target.major == 9 ? 512 : 1024;
  return target.major >= 8 ? 128 : 256;
}

Residency residencyOf(const Target& target, const Demand& demand) {
  return target.vendor() == Vendor::Amd ? amdResidency(target, demand)
                                        : nvidiaResidency(target, demand);
}

}  // namespace lockstep
