// Cooperative groups: tiles within and across warps, coalesced groups, copies and the grid.
//
// RUN: %everywhere %s
#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/reduce.h>
#include <cooperative_groups/scan.h>

#include "Inputs/expect.h"

namespace cg = cooperative_groups;

constexpr int kThreads = 256, kBlocks = 3;

__device__ int sumThrough(cg::thread_group group, int* slots, int value) {
  slots[group.thread_rank()] = value;
  group.sync();
  int sum = 0;
  for (int i = 0; i < group.size(); ++i) sum += slots[i];
  group.sync();
  return sum;
}

// The members hold first, first + step, and so on.
template <class Group>
__device__ void expectSequence(const Group& group, int first, int step, int size) {
  int rank = group.thread_rank(), value = first + step * rank, last = first + step * (size - 1);
  EXPECT(group.size() == size && group.shfl(value, size - 1) == last);
  EXPECT(cg::reduce(group, value, cg::plus<int>()) == (first + last) * size / 2);
  EXPECT(cg::reduce(group, double(value), cg::greater<double>()) == last);
  EXPECT(cg::inclusive_scan(group, value) == (first + value) * (rank + 1) / 2);
  EXPECT(cg::exclusive_scan(group, value) == (first + value - step) * rank / 2);
  EXPECT(group.any(rank == size - 1) && !group.all(rank != 0));
}

template <unsigned kSize>
__device__ void expectTile(const cg::thread_block& block, int* slots) {
  cg::thread_block_tile<kSize> tile = cg::tiled_partition<kSize>(block);
  int t = block.thread_rank(), first = t / kSize * kSize;
  EXPECT(tile.thread_rank() == t % kSize && tile.meta_group_rank() == t / kSize);
  EXPECT(tile.meta_group_size() == kThreads / kSize);
  expectSequence(tile, first, 1, kSize);
  EXPECT(sumThrough(tile, slots + first, 1) == kSize);
  block.sync();
}

__global__ void partitions() {
  __shared__ int slots[kThreads];
  cg::thread_block block = cg::this_thread_block();
  int t = block.thread_rank(), base = t / 32 * 32;
  expectTile<4>(block, slots);
  expectTile<128>(block, slots);
  EXPECT(sumThrough(cg::tiled_partition(block, 8), slots + t / 8 * 8, t) == t / 8 * 64 + 28);

  auto warp = cg::tiled_partition<32>(block);
  cg::coalesced_group thirds = cg::labeled_partition(warp, t % 32 % 3);
  expectSequence(thirds, base + t % 32 % 3, 3, t % 32 % 3 == 2 ? 10 : 11);
  EXPECT(thirds.meta_group_size() == 3 && thirds.ballot(thirds.thread_rank() % 2) == 0x2aa);
  EXPECT(cg::binary_partition(warp, t % 32 < 5).size() == (t % 32 < 5 ? 5 : 27));
  EXPECT(cg::invoke_one_broadcast(warp, [&] { return t; }) / 32 == t / 32);
  if (t % 4 == 1) {
    cg::coalesced_group active = cg::coalesced_threads();
    EXPECT(active.size() == 8 && active.shfl_up(t, 1) == (t % 32 == 1 ? t : t - 4));
  }
}

__device__ int ranks[kBlocks * kThreads];

__global__ void wholeGrid() {
  __shared__ int copy[kThreads];
  cg::grid_group grid = cg::this_grid();
  cg::thread_block block = cg::this_thread_block();
  EXPECT(grid.is_valid() && grid.size() == kBlocks * kThreads);
  int next = (blockIdx.x + 1) % kBlocks * kThreads;
  for (int round = 1; round <= 2; ++round) {
    ranks[grid.thread_rank()] = round * grid.thread_rank();
    grid.sync();
    cg::memcpy_async(block, copy, ranks + next, sizeof copy);
    cg::wait(block);
    EXPECT(copy[kThreads - 1 - threadIdx.x] == round * (next + kThreads - 1 - threadIdx.x));
    grid.sync();
  }
}

int main() {
  partitions<<<1, dim3(16, 4, 4)>>>();
  cudaLaunchCooperativeKernel((void*)wholeGrid, kBlocks, kThreads, nullptr);
  return verdict();
}
