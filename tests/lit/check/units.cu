// RUN: %expect %s --target sm_90a

// Bulk copies, wgmma and clusters, each with one thing missing.
#include <cooperative_groups.h>

#include "../Inputs/units.h"
#include "Inputs/buffers.h"

namespace cg = cooperative_groups;

#define MULTIPLY(sums, tile)                                                                                         \
  asm volatile(                                                                                                      \
      "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {%0, %1, %2, %3}, %4, %4, 0, 1, " \
      "1, 0, 0;"                                                                                                     \
      "wgmma.commit_group.sync.aligned;"                                                                             \
      : "=f"(sums.x), "=f"(sums.y), "=f"(sums.z), "=f"(sums.w)                                                       \
      : "l"(describe(tile, 64))                                                                                      \
      : "memory")

__global__ void waitsForTheWrongPhase(const int* in, int* out) {
  __shared__ __align__(16) int tile[32];
  __shared__ uint64_t full;
  initialise(&full, 1);
  EXPECT_BYTES(&full, sizeof tile);
  FETCH(tile, in, sizeof tile, &full);  // BUG: race
  AWAIT(&full, 1);
  *out = tile[0];  // BUG: race
  AWAIT(&full, 0);
}

__global__ void refillsWhatThreadsRead(const int* in, int* out) {
  __shared__ __align__(16) int tile[64];
  __shared__ uint64_t full;
  initialise(&full, 1);
  out[threadIdx.x] = tile[threadIdx.x];  // BUG: race
  if (threadIdx.x == 63) {
    EXPECT_BYTES(&full, sizeof tile);
    FETCH(tile, in, sizeof tile, &full);  // BUG: race
    AWAIT(&full, 0);
  }
}

__global__ void refillsWhatWgmmaReads(const int* in, float4* out) {
  __shared__ __align__(128) int tile[512];
  __shared__ uint64_t full;
  initialise(&full, 1);
  float4 sums;
  MULTIPLY(sums, tile);  // BUG: race
  __syncthreads();
  if (threadIdx.x == 0) {
    EXPECT_BYTES(&full, sizeof tile);
    FETCH(tile, in, sizeof tile, &full);  // BUG: race
  }
  AWAIT(&full, 0);
  PTX("wgmma.wait_group.sync.aligned 0;");
}

__global__ void readsTheLatestAccumulator(float* out) {
  __shared__ __align__(128) int tile[512];
  float4 first, second;
  MULTIPLY(first, tile);
  MULTIPLY(second, tile);  // BUG: race
  asm volatile("wgmma.wait_group.sync.aligned 1;" : "+f"(first.x)::"memory");
  out[threadIdx.x] = first.x;
  out[threadIdx.x + 128] = second.x;  // BUG: race
  PTX("wgmma.wait_group.sync.aligned 0;");
}

__global__ void splitsItsWarpgroup(bool leaves) {
  __shared__ __align__(128) int tile[1024];
  if (leaves && threadIdx.x >= 96) return;
  float4 sums;
  if (leaves) MULTIPLY(sums, tile);                           // BUG: barrier-divergence
  if (!leaves) MULTIPLY(sums, tile + threadIdx.x / 32 * 32);  // BUG: barrier-divergence
}

__global__ void hasNoProxyFence(int* out) {
  __shared__ __align__(16) int tile[32];
  tile[threadIdx.x] = 1;  // BUG: race
  __syncthreads();
  if (threadIdx.x == 0) SEND(out, tile, sizeof tile);  // BUG: race
  PTX("cp.async.bulk.wait_group 0;");
}

__global__ void reusesWhatIsBeingSent(int* out) {
  __shared__ __align__(16) int tile[4];
  tile[0] = tile[1] = tile[2] = tile[3] = 1;
  PTX("fence.proxy.async;");
  SEND(out, tile, sizeof tile);  // BUG: race
  tile[0] = 2;                   // BUG: race
  PTX("cp.async.bulk.wait_group.read 0;");
  tile[1] = 2;
  out[4] = out[0];  // BUG: race
  PTX("cp.async.bulk.wait_group 0;");
  out[5] = out[1];
}

__global__ void expectsOnlyTheFirstCopy(const int* in, int* out) {
  __shared__ __align__(16) int first[4], second[4];
  __shared__ uint64_t full;
  initialise(&full, 1);
  EXPECT_BYTES(&full, sizeof first);
  FETCH(first, in, sizeof first, &full);
  FETCH(second, in, sizeof second, &full);  // BUG: race
  AWAIT(&full, 0);
  out[0] = first[0];
  out[1] = second[0];  // BUG: race
}

__global__ void copiesTooMuch(const int* in, int* out) {
  __shared__ __align__(16) int tile[8], next[64];
  __shared__ uint64_t full;
  initialise(&full, 1);
  EXPECT_BYTES(&full, 48);
  FETCH(tile, in, 48, &full);  // BUG: out-of-bounds
  AWAIT(&full, 0);
  next[0] = 0;
}

__global__ void fetchesWhatIsUnwritten(const int* in, int* out) {
  __shared__ __align__(16) int tile[4];
  __shared__ uint64_t full;
  initialise(&full, 1);
  EXPECT_BYTES(&full, sizeof tile);
  FETCH(tile, in, sizeof tile, &full);
  AWAIT(&full, 0);
  *out = tile[0] + 1;  // BUG: uninitialized
}

__global__ void __cluster_dims__(2, 1, 1) leavesEarly(int* out) {
  __shared__ int word;
  word = blockIdx.x;
  syncCluster();
  out[blockIdx.x] = *cg::this_cluster().map_shared_rank(&word, blockIdx.x ^ 1);  // BUG: use-after-free
}

__global__ void __cluster_dims__(2, 1, 1) syncsOnlyItsBlock(int* out) {
  __shared__ int word;
  word = 0;
  syncCluster();
  word = 1;  // BUG: race
  __syncthreads();
  out[blockIdx.x] = *cg::this_cluster().map_shared_rank(&word, blockIdx.x ^ 1);  // BUG: race
  syncCluster();
}

__global__ void expectsTooLittle(const int* in) {
  __shared__ __align__(16) int tile[8];
  __shared__ uint64_t full;
  initialise(&full, 1);
  EXPECT_BYTES(&full, 16);
  FETCH(tile, in, sizeof tile, &full);
  AWAIT(&full, 0);  // BUG: deadlock
}

int main() {
  waitsForTheWrongPhase<<<1, 1>>>(zeroed(), zeroed());
  refillsWhatThreadsRead<<<1, 64>>>(zeroed(), zeroed());
  refillsWhatWgmmaReads<<<1, 128>>>(zeroed(), zeroed<float4>());
  readsTheLatestAccumulator<<<1, 128>>>(zeroed<float>());
  splitsItsWarpgroup<<<1, 128>>>(true);
  splitsItsWarpgroup<<<1, 128>>>(false);
  hasNoProxyFence<<<1, 32>>>(zeroed());
  reusesWhatIsBeingSent<<<1, 1>>>(zeroed());
  expectsOnlyTheFirstCopy<<<1, 1>>>(zeroed(), zeroed());
  copiesTooMuch<<<1, 1>>>(zeroed(), zeroed());
  fetchesWhatIsUnwritten<<<1, 1>>>(fresh(), zeroed());
  leavesEarly<<<2, 1>>>(zeroed());
  syncsOnlyItsBlock<<<2, 1>>>(zeroed());
  expectsTooLittle<<<1, 1>>>(zeroed());
  return finish();
}
