#include "tools/check/memory/block_shadow.h"

#include "support/bits.h"

namespace lockstep::check {

void BlockShadow::beginBlock(const engine::Launch& launch) {
  contents.undefineAll();
  base = ir::kSharedAperture;
  if (launch.cluster.volume() > 1) {
    base = uint64_t{1} << 63 | block.index << ir::kRankShift;
    accesses = {};
    visits.clear();
  }
  if (!launch.usesUnits) return;
  sharedWork.assign(divideRoundingUp(launch.sharedBytes, WorkCell::kSharedBytes), {});
  unfencedWrites.assign(sharedWork.size(), {});
  tensorWork.clear();
  proxyFenced = {};
  mbarriers.clear();
  clusterBarrier = {};
}

}  // namespace lockstep::check
