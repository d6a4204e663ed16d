// Thread block clusters, from sm_90 on.
#pragma once

#include <type_traits>

#include "../../vector_types.h"
#include "atomics.h"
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

// Atomics on 16 aligned bytes came with clusters.
#define __LOCKSTEP_WIDE_ATOMICS(suffix, scope)                                               \
  template <class _T, std::enable_if_t<sizeof(_T) == 16 && alignof(_T) >= 16, int> = 0>      \
  __LOCKSTEP_DEVICE _T atomicExch##suffix(_T* address, _T value) {                           \
    auto words = __lockstep::bitCast<ulonglong2>(value);                                     \
    asm volatile("{ .reg .b128 v; mov.b128 v, {%0, %1}; atom" scope                          \
                 ".exch.b128 v, [%2], v; mov.b128 {%0, %1}, v; }"                            \
                 : "+l"(words.x), "+l"(words.y)                                              \
                 : "l"(address)                                                              \
                 : "memory");                                                                \
    return __lockstep::bitCast<_T>(words);                                                   \
  }                                                                                          \
  template <class _T, std::enable_if_t<sizeof(_T) == 16 && alignof(_T) >= 16, int> = 0>      \
  __LOCKSTEP_DEVICE _T atomicCAS##suffix(_T* address, _T expected, _T value) {               \
    auto words = __lockstep::bitCast<ulonglong2>(expected);                                  \
    const auto fresh = __lockstep::bitCast<ulonglong2>(value);                               \
    asm volatile("{ .reg .b128 e, v; mov.b128 e, {%0, %1}; mov.b128 v, {%3, %4}; atom" scope \
                 ".cas.b128 e, [%2], e, v; mov.b128 {%0, %1}, e; }"                          \
                 : "+l"(words.x), "+l"(words.y)                                              \
                 : "l"(address), "l"(fresh.x), "l"(fresh.y)                                  \
                 : "memory");                                                                \
    return __lockstep::bitCast<_T>(words);                                                   \
  }

__LOCKSTEP_WIDE_ATOMICS(, "")
__LOCKSTEP_WIDE_ATOMICS(_block, ".cta")
__LOCKSTEP_WIDE_ATOMICS(_system, ".sys")
#undef __LOCKSTEP_WIDE_ATOMICS

// Each element is atomic on its own.
#define __LOCKSTEP_VECTOR_ATOMICS(add)                                                       \
  __LOCKSTEP_DEVICE float2 add(float2* address, float2 value) {                              \
    return {add(&address->x, value.x), add(&address->y, value.y)};                           \
  }                                                                                          \
  __LOCKSTEP_DEVICE float4 add(float4* address, float4 value) {                              \
    return {add(&address->x, value.x), add(&address->y, value.y), add(&address->z, value.z), \
            add(&address->w, value.w)};                                                      \
  }

__LOCKSTEP_VECTOR_ATOMICS(atomicAdd)
__LOCKSTEP_VECTOR_ATOMICS(atomicAdd_block)
__LOCKSTEP_VECTOR_ATOMICS(atomicAdd_system)
#undef __LOCKSTEP_VECTOR_ATOMICS

#endif
