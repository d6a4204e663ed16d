// Each resource allows some number of waves, and the least of those fit. For RDNA3 that figure is
// llc's, which rounds neither the VGPRs' limit down to whole blocks nor LDS up to whole granules.
// The count of blocks does both, as NVIDIA's rules do throughout.
#include "target/residency.h"

#include "support/bits.h"

namespace lockstep {
namespace {

constexpr unsigned kUnlimited = 1024;

Residency rdna3Residency(const Target& target, const Demand& demand) {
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
  return target.vendor() == Vendor::Amd ? 1024 : target.major >= 8 ? 128 : 256;
}

Residency residencyOf(const Target& target, const Demand& demand) {
  return target.vendor() == Vendor::Amd ? rdna3Residency(target, demand)
                                        : nvidiaResidency(target, demand);
}

}  // namespace lockstep
