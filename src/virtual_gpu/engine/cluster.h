// What blocks can see of each other when they run as a cluster, and the units of their processors.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "ir/operation.h"
#include "virtual_gpu/engine/barriers.h"
#include "virtual_gpu/engine/launch.h"

namespace lockstep::engine {

class BlockObserver;
struct BlockRange;
struct Cluster;

struct TensorMemory {
  static constexpr unsigned kColumnBytes = 4 * ir::kTensorLanes;
  static constexpr unsigned kGranule = 32;  ///< Columns are allocated in multiples of this.

  /// Column by column. Empty until the first allocation.
  std::vector<std::byte> cells;
  uint32_t granules = 0;     ///< A bit for each that is allocated.
  uint32_t allocatedAt = 0;  ///< The origin of the latest allocation.
  uint32_t allocatedBy = 0;  ///< And its thread.
  /// What the other block of the pair has allocated for both, until this one asks too.
  std::vector<uint32_t> promised;
};

/// A runner's block, without its registers.
struct BlockState {
  std::byte* shared = nullptr;
  const uint64_t* liveLanes = nullptr;  ///< By wave.
  BlockObserver* observer = nullptr;

  // The rest is kept only in a launch that uses units or has clusters.
  Cluster* cluster = nullptr;
  unsigned rank = 0;
  uint64_t index = 0;  ///< In the grid.
  bool hasExited = false;
  std::array<uint32_t, Barriers::kMaxWaves> atClusterBarrier{};
  TensorMemory tensorMemory;
};

/// What an mbarrier is to count.
struct Signal {
  BlockState* block = nullptr;
  uint32_t offset = 0;
  uint32_t arrivals = 0;
  uint32_t dropped = 0;
  int32_t bytes = 0;
};

/// One host thread at a time runs all of its blocks.
struct Cluster {
  std::vector<BlockState*> blocks;  ///< By rank.
  BlockRange* unstarted = nullptr;  ///< The clusters that it may take over.
  /// Units signal only once every wave has had its turn. Programs count on their being that slow:
  /// else a wave could go through two phases before another has seen the first.
  std::vector<Signal> lateSignals;
  uint64_t progress = 0;  ///< Grows with each request that is not a futile test.
};

/// The position in the grid of a cluster's first block.
Dim3 firstBlockOf(const Launch& launch, uint64_t cluster);

/// The block that holds a shared offset, or null if the cluster has none such.
inline BlockState* holderOf(BlockState* own, uint32_t offset) {
  const uint32_t mark = offset >> ir::kRankShift;
  if (mark == 0) return own;
  const bool exists =
      own != nullptr && own->cluster != nullptr && mark <= own->cluster->blocks.size();
  return exists ? own->cluster->blocks[mark - 1] : nullptr;
}

}  // namespace lockstep::engine
