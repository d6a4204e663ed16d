#pragma once

#include "../device/clusters.h"
#include "thread_group.h"

#ifdef __LOCKSTEP_CLUSTERS

namespace cooperative_groups {

class cluster_group {
 public:
  struct arrival_token {};

  static __LOCKSTEP_DEVICE arrival_token barrier_arrive() {
    __cluster_barrier_arrive();
    return {};
  }
  static __LOCKSTEP_DEVICE void barrier_wait(arrival_token = {}) { __cluster_barrier_wait(); }
  static __LOCKSTEP_DEVICE void sync() { barrier_wait(barrier_arrive()); }

  static __LOCKSTEP_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  static __LOCKSTEP_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  static __LOCKSTEP_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
  static __LOCKSTEP_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
  static __LOCKSTEP_DEVICE unsigned num_threads() {
    return num_blocks() * this_thread_block().size();
  }
  static __LOCKSTEP_DEVICE unsigned size() { return num_threads(); }
  static __LOCKSTEP_DEVICE unsigned thread_rank() {
    return block_rank() * this_thread_block().size() + this_thread_block().thread_rank();
  }

  static __LOCKSTEP_DEVICE unsigned query_shared_rank(const void* address) {
    return __cluster_query_shared_rank(address);
  }
  template <class _T>
  static __LOCKSTEP_DEVICE _T* map_shared_rank(_T* address, int rank) {
    return static_cast<_T*>(__cluster_map_shared_rank(address, rank));
  }
};

__LOCKSTEP_DEVICE cluster_group this_cluster() { return {}; }

}  // namespace cooperative_groups

#endif
