// Thread block clusters, from sm_90 on. They compile, but the virtual GPU refuses them.
#pragma once

#include "../../vector_types.h"
#include "config.h"

#if !defined(__LOCKSTEP_AMDGCN__) && \
    (__LOCKSTEP_SM_AT_LEAST(90) || !defined(__LOCKSTEP_DEVICE_PASS__))
#define __LOCKSTEP_CLUSTERS

#define __LOCKSTEP_REGISTER(name)                 \
  [] {                                            \
    unsigned value;                               \
    asm("mov.u32 %0, %%" name ";" : "=r"(value)); \
    return value;                                 \
  }()
#define __LOCKSTEP_AXES(name)                                          \
  dim3(__LOCKSTEP_REGISTER(name ".x"), __LOCKSTEP_REGISTER(name ".y"), \
       __LOCKSTEP_REGISTER(name ".z"))

__LOCKSTEP_DEVICE dim3 __clusterDim() { return __LOCKSTEP_AXES("cluster_nctaid"); }
__LOCKSTEP_DEVICE dim3 __clusterIdx() { return __LOCKSTEP_AXES("clusterid"); }
__LOCKSTEP_DEVICE dim3 __clusterGridDimInClusters() { return __LOCKSTEP_AXES("nclusterid"); }
__LOCKSTEP_DEVICE dim3 __clusterRelativeBlockIdx() { return __LOCKSTEP_AXES("cluster_ctaid"); }
__LOCKSTEP_DEVICE unsigned __clusterRelativeBlockRank() {
  return __LOCKSTEP_REGISTER("cluster_ctarank");
}
__LOCKSTEP_DEVICE unsigned __clusterSizeInBlocks() {
  return __LOCKSTEP_REGISTER("cluster_nctarank");
}

#undef __LOCKSTEP_AXES
#undef __LOCKSTEP_REGISTER

__LOCKSTEP_DEVICE void __cluster_barrier_arrive() {
  asm volatile("barrier.cluster.arrive;" ::: "memory");
}
__LOCKSTEP_DEVICE void __cluster_barrier_arrive_relaxed() {
  asm volatile("barrier.cluster.arrive.relaxed;");
}
__LOCKSTEP_DEVICE void __cluster_barrier_wait() {
  asm volatile("barrier.cluster.wait;" ::: "memory");
}
__LOCKSTEP_DEVICE void __threadfence_cluster() { asm volatile("fence.sc.cluster;" ::: "memory"); }

__LOCKSTEP_DEVICE void* __cluster_map_shared_rank(const void* address, unsigned rank) {
  void* mapped;
  asm("mapa.u64 %0, %1, %2;" : "=l"(mapped) : "l"(address), "r"(rank));
  return mapped;
}
__LOCKSTEP_DEVICE unsigned __cluster_query_shared_rank(const void* address) {
  unsigned rank;
  asm("getctarank.u64 %0, %1;" : "=r"(rank) : "l"(address));
  return rank;
}

#endif
