#include "tools/profile/cost_model.h"

#include <algorithm>

#include "tools/profile/cache.h"

namespace lockstep::profile {
namespace {

double dramBytesOf(const Counters& counters) {
  return counters.estimated.dramReadBytes + counters.estimated.dramWriteBytes;
}

double writtenSectorsOf(const Counters& counters) {
  return counters.globalStore.sectors + counters.globalAtomic.sectors + counters.localStore.sectors;
}

}  // namespace

double CostModel::total(const Counters& counters) const {
  double cost = counters.scalarInstructions + ofLanes(counters.vectorInstructions * lanes_);
  cost += ofLanes(counters.mix.special * lanes_) * (kSpecialInstruction - 1);
  cost += ofDoubles(counters) + ofNanoseconds(counters.matrixFlops / gpu_.gigaflops.matrices);
  cost += ofSectors(counters) + ofNanoseconds(nanosecondsInDram(counters));
  for (const SharedCounts& each :
       {counters.sharedLoad, counters.sharedStore, counters.sharedAtomic}) {
    cost += kSharedPass * each.passes;
  }
  return cost + kAtomicCollision * counters.atomicCollisions;
}

double CostModel::ofDoubles(const Counters& counters) const {
  return ofNanoseconds(counters.doubleFlops *
                       (1 / gpu_.gigaflops.doubles - 1 / gpu_.gigaflops.singles));
}

double CostModel::ofSectors(const Counters& counters) const {
  const double read = counters.globalLoad.sectors + counters.localLoad.sectors;
  return read + writtenSectorsOf(counters) + ofNanoseconds(nanosecondsInL2(counters));
}

double CostModel::nanosecondsOfFlops(const Counters& counters) const {
  return counters.halfFlops / gpu_.gigaflops.halves +
         counters.singleFlops / gpu_.gigaflops.singles +
         counters.doubleFlops / gpu_.gigaflops.doubles +
         counters.matrixFlops / gpu_.gigaflops.matrices;
}

double CostModel::nanosecondsInL2(const Counters& counters) const {
  constexpr double kL2TimesDram = 2;
  const CacheFacts& l2 = gpu_.caches.l2;
  const double bytes =
      writtenSectorsOf(counters) * kSectorBytes +
      counters.estimated.caches[kL2Cache].accesses * (l2.sectored ? kSectorBytes : l2.lineBytes);
  return bytes / (kL2TimesDram * gpu_.gigabytesPerSecond);
}

double CostModel::nanosecondsInDram(const Counters& counters) const {
  return dramBytesOf(counters) / gpu_.gigabytesPerSecond;
}

Roofline CostModel::roofline(const Counters& counters) const {
  const double flops = flopsOf(counters);
  const double computing = nanosecondsOfFlops(counters);
  const double bytes = dramBytesOf(counters);
  const double moving = nanosecondsInDram(counters);
  return {.flopsPerByte = bytes == 0 ? 0 : flops / bytes,
          .peakGigaflops = flops == 0 ? gpu_.gigaflops.singles : flops / computing,
          .peakGigabytesPerSecond = gpu_.gigabytesPerSecond,
          .attainableGigaflops = flops == 0 ? 0 : flops / std::max(computing, moving),
          .memoryBound = moving > computing};
}

}  // namespace lockstep::profile
