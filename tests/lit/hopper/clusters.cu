// RUN: %thrice %s --target sm_100f

#include <cooperative_groups.h>

#include "../Inputs/units.h"

namespace cg = cooperative_groups;

// Rank 0 multicasts a word of the input. Each block then sends its rank on with st.async, and adds
// to the first block's counter.
__global__ void exchange(const int* in, int* out) {
  __shared__ __align__(16) int tile[4];
  __shared__ int received, total;
  __shared__ uint64_t barrier;
  const cg::cluster_group cluster = cg::this_cluster();
  const unsigned rank = cluster.block_rank(), next = (rank + 1) % cluster.num_blocks();
  total = 0;
  initialise(&barrier, 1);
  cluster.sync();
  EXPECT_BYTES(&barrier, 16 + 4);
  if (rank == 0) {
    PTX("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
        "[%0], [%1], 16, [%2], 15;",
        "r"(offsetOf(tile)), "l"(in + 4 * cg::this_grid().cluster_rank()), "r"(offsetOf(&barrier)));
  }
  PTX("st.async.mbarrier::complete_tx::bytes.u32 [%0], %1, [%2];",
      "l"(cluster.map_shared_rank(&received, next)), "r"(rank),
      "l"(cluster.map_shared_rank(&barrier, next)));
  atomicAdd(cluster.map_shared_rank(&total, 0), 1);
  AWAIT(&barrier, 0);
  cluster.sync();
  out[cg::this_grid().block_rank()] = 100 * tile[3] + 10 * received + total;
}

// Each block goes on with the work of those that it cancels.
__global__ void steal(int* visits) {
  extern __shared__ unsigned __int128 response;
  __shared__ uint64_t barrier;
  initialise(&barrier, 1);
  for (int block = blockIdx.x, parity = 0; block >= 0; parity ^= 1) {
    ++visits[block];
    EXPECT_BYTES(&barrier, 16);
    PTX("clusterlaunchcontrol.try_cancel.async.mbarrier::complete_tx::bytes.b128 [%0], [%1];",
        "l"(&response), "l"(&barrier));
    AWAIT(&barrier, parity);
    asm volatile(
        "{ .reg .b128 q; .reg .pred p; ld.b128 q, [%1]; mov.s32 %0, -1; "
        "clusterlaunchcontrol.query_cancel.is_canceled.pred.b128 p, q;"
        "@p clusterlaunchcontrol.query_cancel.get_first_ctaid::x.b32.b128 %0, q; }"
        : "=r"(block)
        : "l"(&response)
        : "memory");
  }
}

// Only the slowness of copies keeps the first warp from running two phases ahead.
__global__ void watchEachPhase(const int* in) {
  __shared__ __align__(16) int tile[4];
  __shared__ uint64_t barrier;
  initialise(&barrier, 1);
  for (int step = 0; step < 4; ++step) {
    if (threadIdx.x == 0) {
      EXPECT_BYTES(&barrier, 16);
      FETCH(tile, in, 16, &barrier);
    }
    AWAIT(&barrier, step % 2);
  }
}

// Both halves count, one up and one down.
__global__ void countWide(ulonglong2* pair) {
  for (ulonglong2 guess{}, old;; guess = old) {
    old = atomicCAS(pair, guess, ulonglong2{guess.x + 1, guess.y - 1});
    if (old.x == guess.x && old.y == guess.y) return;
  }
}

__global__ void addPairs(float2* pair) {
  atomicAdd(pair, __ffma2_rn({2, 3}, {4, 5}, __fadd2_rz({1, 1}, {0, 1})));
}

int main() {
  auto* sums = managed<float2>(1);
  addPairs<<<1, 2>>>(sums);
  int *in = managed<int>(8), *out = managed<int>(100);
  in[3] = 1, in[7] = 2;
  cudaLaunchAttribute shape{cudaLaunchAttributeClusterDimension};
  shape.val.clusterDim = {2, 2, 1};
  cudaLaunchConfig_t launch{dim3(4, 2), dim3(1), 0, nullptr, &shape, 1};
  int clusters = 0;
  REQUIRE(cudaOccupancyMaxActiveClusters(&clusters, exchange, &launch) == cudaSuccess &&
          clusters > 0);
  cudaLaunchKernelEx(&launch, exchange, in, out);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  const int expected[] = {134, 100, 234, 200, 110, 120, 210, 220};
  for (int i = 0; i < 8; ++i) REQUIRE(out[i] == expected[i]);
  launch.gridDim.x = 3;
  REQUIRE(cudaLaunchKernelEx(&launch, exchange, in, out) == cudaErrorInvalidClusterSize);
  cudaGetLastError();

  cudaMemset(out, 0, 100 * sizeof(int));
  steal<<<100, 1, 16>>>(out);
  watchEachPhase<<<1, 128>>>(in);
  auto* pair = managed<ulonglong2>(1);
  countWide<<<4, 32>>>(pair);
  REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
  for (int i = 0; i < 100; ++i) REQUIRE(out[i] == 1);
  REQUIRE(pair->x == 128 && pair->y == uint64_t(-128));
  REQUIRE(sums->x == 18 && sums->y == 34);
  puts("ok");
}
