// What is known of a block's own memory. The other blocks of its cluster use it too.
#pragma once

#include <deque>
#include <map>
#include <unordered_map>

#include "tools/check/races/history.h"
#include "tools/check/uninitialized/definedness.h"
#include "tools/check/units/work.h"

namespace lockstep::check {

/// What threads release at an mbarrier, or at the cluster's barrier.
struct PhasedBarrier {
  Clock arriving;
  Clock completed;
  std::deque<Clock> late;  ///< What the signals of units will bring.
  uint32_t lateSignals = 0;
  uint32_t phases = 0;
};

struct BlockShadow {
  BlockShadow(const engine::Launch& launch, const engine::BlockState& block)
      : block(block), contents(launch.sharedBytes) {}

  void beginBlock(const engine::Launch& launch);

  const engine::BlockState& block;
  History accesses;
  Definedness contents;
  /// Added to an offset, it gives an address that no other memory of the launch has.
  uint64_t base = 0;
  /// By rank and thread: the latest access from each thread of another block.
  std::map<std::pair<unsigned, unsigned>, Stamp> visits;

  // These are empty unless the kernel uses units.
  std::vector<WorkCell> sharedWork;
  std::vector<WorkCell> tensorWork;
  std::vector<Stamp> unfencedWrites;  ///< By cell of shared memory.
  Clock proxyFenced;                  ///< All that comes before some proxy fence.
  std::unordered_map<uint32_t, PhasedBarrier> mbarriers;
  PhasedBarrier clusterBarrier;  ///< That of rank 0 counts.
};

class ShadowedBlock : public engine::BlockObserver {
 public:
  ShadowedBlock(const engine::Launch& launch, const engine::BlockState& block)
      : shadow(launch, block) {}

  BlockShadow shadow;
};

inline BlockShadow& shadowOf(const engine::BlockState& block) {
  return static_cast<ShadowedBlock&>(block.observer->innermost()).shadow;
}

}  // namespace lockstep::check
