// What the tests of sm_90 and sm_100 share. The macros keep a finding at the line that uses them.
#pragma once

#include <cuda.h>
#include <cuda_fp16.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>

#define PTX(text, ...) asm volatile(text ::__VA_ARGS__ : "memory")
#define AWAIT(barrier, parity)                                                             \
  PTX("{ .reg .pred p; again: mbarrier.try_wait.parity.b64 p, [%0], %1; @!p bra again; }", \
      "l"(barrier), "r"(parity))
#define EXPECT_BYTES(barrier, bytes) \
  PTX("mbarrier.arrive.expect_tx.b64 _, [%0], %1;", "l"(barrier), "r"(int(bytes)))
#define FETCH(to, from, bytes, barrier)                                                          \
  PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];", \
      "r"(offsetOf(to)), "l"(from), "r"(int(bytes)), "r"(offsetOf(barrier)))
#define SEND(to, from, bytes)                                                                    \
  PTX("cp.async.bulk.global.shared::cta.bulk_group [%0], [%1], %2; cp.async.bulk.commit_group;", \
      "l"(to), "r"(offsetOf(from)), "r"(int(bytes)))

__device__ inline unsigned offsetOf(const void* place) { return __cvta_generic_to_shared(place); }

__device__ inline void initialise(uint64_t* barrier, int arrivals) {
  if (threadIdx.x == 0) PTX("mbarrier.init.b64 [%0], %1;", "l"(barrier), "r"(arrivals));
  __syncthreads();
}

__device__ inline void syncCluster() { PTX("barrier.cluster.arrive; barrier.cluster.wait;"); }

// Of a matrix that is laid out as [k / 16 bytes][rows][16 bytes]. wgmma ignores bit 46.
__device__ inline uint64_t describe(const void* start, int rows) {
  return offsetOf(start) % (1 << 18) / 16 | rows << 16 | 8ull << 32 | 1ull << 46;
}

template <class T>
T* managed(size_t count) {
  T* memory = nullptr;
  cudaMallocManaged(&memory, count * sizeof(T));
  cudaMemset(memory, 0, count * sizeof(T));
  return memory;
}

#define REQUIRE(condition) \
  if (!(condition)) printf("line %d: %s\n", __LINE__, #condition), exit(1)
