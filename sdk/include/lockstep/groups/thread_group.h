// The generic group, the block and the grid.
#pragma once

#include "../device/clusters.h"
#include "../implicit.h"

namespace __lockstep {

// A barrier on a counter that starts at zero, for one thread of each party. The first party adds
// enough that the last arrival flips the top bit and leaves the other bits as they were.
template <int _Scope>
__LOCKSTEP_DEVICE void meetAtCounter(u32* counter, u32 parties, bool isFirst) {
  constexpr u32 kTopBit = 1u << 31;
  auto fence = _Scope == __MEMORY_SCOPE_WRKGRP ? __threadfence_block : __threadfence;
  fence();
  u32 step = isFirst ? kTopBit - (parties - 1) : 1;
  u32 before = __scoped_atomic_fetch_add(counter, step, __ATOMIC_RELAXED, _Scope);
  while (!((__scoped_atomic_load_n(counter, __ATOMIC_RELAXED, _Scope) ^ before) & kTopBit)) {
    __nanosleep(32);
  }
  fence();
}

__LOCKSTEP_DEVICE u64 volume(dim3 size) { return u64(size.x) * size.y * size.z; }
__LOCKSTEP_DEVICE u64 linearIndex(dim3 index, dim3 size) {
  return (u64(index.z) * size.y + index.y) * size.x + index.x;
}
__LOCKSTEP_DEVICE u32 rankInBlock() { return linearIndex(threadIdx, blockDim); }

__LOCKSTEP_DEVICE void syncGrid() {
  __syncthreads();
  if (rankInBlock() == 0) {
    u32* counter = gridBarrier();
    if (!counter) {
      __assert_fail("the kernel was launched with cudaLaunchCooperativeKernel",
                    "cooperative_groups.h", __LINE__, "grid_group::sync");
    }
    meetAtCounter<__MEMORY_SCOPE_DEVICE>(counter, volume(gridDim),
                                         linearIndex(blockIdx, gridDim) == 0);
  }
  __syncthreads();
}

__LOCKSTEP_DEVICE void syncWarps(u32* counter, u32 rank, u32 size) {
  __syncwarp();
  if (rank % kWarpSize == 0)
    meetAtCounter<__MEMORY_SCOPE_WRKGRP>(counter, size / kWarpSize, rank == 0);
  __syncwarp();
}

// All that a group knows. What a kernel does not use is optimised away.
struct Membership {
  enum Kind { kLanes, kWarps, kBlock, kGrid } kind;
  u64 rank, size;
  LaneMask lanes;  // The members in this warp.
  u32 metaRank, metaSize;
  u32* counter;  // The barrier of kWarps.
};

}  // namespace __lockstep

// libcu++ declares some of these classes in this inner namespace.
namespace cooperative_groups {
namespace __v1 {

class thread_group {
 public:
  explicit __LOCKSTEP_DEVICE thread_group(__lockstep::Membership members) : members_(members) {}

  __LOCKSTEP_DEVICE unsigned long long thread_rank() const { return members_.rank; }
  __LOCKSTEP_DEVICE unsigned long long num_threads() const { return members_.size; }
  __LOCKSTEP_DEVICE unsigned long long size() const { return members_.size; }

  __LOCKSTEP_DEVICE void sync() const {
    switch (members_.kind) {
      case __lockstep::Membership::kLanes:
        return __syncwarp(members_.lanes);
      case __lockstep::Membership::kWarps:
        return __lockstep::syncWarps(members_.counter, members_.rank, members_.size);
      case __lockstep::Membership::kBlock:
        return __syncthreads();
      case __lockstep::Membership::kGrid:
        return __lockstep::syncGrid();
    }
  }

  __LOCKSTEP_DEVICE const __lockstep::Membership& __members() const { return members_; }

 protected:
  __lockstep::Membership members_;
};

// Arriving does nothing, and waiting is the whole barrier.
struct arrival_token {};

class thread_block : public thread_group {
 public:
  using arrival_token = __v1::arrival_token;

  __LOCKSTEP_DEVICE thread_block()
      : thread_group({__lockstep::Membership::kBlock, thread_rank(), size(), __lockstep::kAllLanes,
                      0, 1, nullptr}) {}

  static __LOCKSTEP_DEVICE void sync() { __syncthreads(); }
  static __LOCKSTEP_DEVICE arrival_token barrier_arrive() { return {}; }
  static __LOCKSTEP_DEVICE void barrier_wait(arrival_token&&) { sync(); }
  static __LOCKSTEP_DEVICE unsigned thread_rank() { return __lockstep::rankInBlock(); }
  static __LOCKSTEP_DEVICE unsigned num_threads() { return __lockstep::volume(blockDim); }
  static __LOCKSTEP_DEVICE unsigned size() { return num_threads(); }
  static __LOCKSTEP_DEVICE dim3 group_index() { return blockIdx; }
  static __LOCKSTEP_DEVICE dim3 thread_index() { return threadIdx; }
  static __LOCKSTEP_DEVICE dim3 dim_threads() { return blockDim; }
  static __LOCKSTEP_DEVICE dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  using arrival_token = __v1::arrival_token;

  __LOCKSTEP_DEVICE grid_group()
      : thread_group({__lockstep::Membership::kGrid, thread_rank(), size(), __lockstep::kAllLanes,
                      0, 1, nullptr}) {}

  static __LOCKSTEP_DEVICE bool is_valid() { return __lockstep::gridBarrier() != nullptr; }
  static __LOCKSTEP_DEVICE void sync() { __lockstep::syncGrid(); }
  static __LOCKSTEP_DEVICE arrival_token barrier_arrive() { return {}; }
  static __LOCKSTEP_DEVICE void barrier_wait(arrival_token&&) { sync(); }
  static __LOCKSTEP_DEVICE unsigned long long block_rank() {
    return __lockstep::linearIndex(blockIdx, gridDim);
  }
  static __LOCKSTEP_DEVICE unsigned long long num_blocks() { return __lockstep::volume(gridDim); }
  static __LOCKSTEP_DEVICE unsigned long long thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
  static __LOCKSTEP_DEVICE unsigned long long num_threads() {
    return num_blocks() * thread_block::size();
  }
  static __LOCKSTEP_DEVICE unsigned long long size() { return num_threads(); }
  static __LOCKSTEP_DEVICE dim3 block_index() { return blockIdx; }
  static __LOCKSTEP_DEVICE dim3 dim_blocks() { return gridDim; }
  static __LOCKSTEP_DEVICE dim3 group_dim() { return gridDim; }
  static __LOCKSTEP_DEVICE dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }
  static __LOCKSTEP_DEVICE dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
#ifdef __LOCKSTEP_CLUSTERS
  static __LOCKSTEP_DEVICE dim3 dim_clusters() { return __clusterGridDimInClusters(); }
  static __LOCKSTEP_DEVICE dim3 cluster_index() { return __clusterIdx(); }
  static __LOCKSTEP_DEVICE unsigned long long num_clusters() {
    return __lockstep::volume(dim_clusters());
  }
  static __LOCKSTEP_DEVICE unsigned long long cluster_rank() {
    return __lockstep::linearIndex(cluster_index(), dim_clusters());
  }
#endif
};

// Tiles of several warps bring their own shared memory, so this holds nothing.
template <unsigned _MaxBlockSize = 1024>
struct block_tile_memory {};

__LOCKSTEP_DEVICE grid_group this_grid() { return {}; }
__LOCKSTEP_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned _MaxBlockSize>
__LOCKSTEP_DEVICE thread_block this_thread_block(block_tile_memory<_MaxBlockSize>&) {
  return {};
}

template <class _Group>
__LOCKSTEP_DEVICE void sync(const _Group& group) {
  group.sync();
}
template <class _Group>
__LOCKSTEP_DEVICE void synchronize(const _Group& group) {
  group.sync();
}
template <class _Group>
__LOCKSTEP_DEVICE auto thread_rank(const _Group& group) {
  return group.thread_rank();
}
template <class _Group>
__LOCKSTEP_DEVICE auto group_size(const _Group& group) {
  return group.size();
}

template <class _Group, class _Function, class... _Arguments>
__LOCKSTEP_DEVICE void invoke_one(const _Group& group, _Function&& function,
                                  _Arguments&&... arguments) {
  if (group.thread_rank() == 0) function(static_cast<_Arguments&&>(arguments)...);
}

template <class _Group, class _Function, class... _Arguments>
__LOCKSTEP_DEVICE auto invoke_one_broadcast(const _Group& group, _Function&& function,
                                            _Arguments&&... arguments) {
  __decay(decltype(function(static_cast<_Arguments&&>(arguments)...))) result{};
  if (group.thread_rank() == 0) result = function(static_cast<_Arguments&&>(arguments)...);
  return group.shfl(result, 0);
}

}  // namespace __v1
using namespace __v1;
}  // namespace cooperative_groups
