// Thrust, CUB and libcu++ work unmodified.
//
// RUN: lockstep run --target sm_80 %s
// RUN: %status 2 lockstep build --target gfx1100 -c %s -o %t.o 2>&1 | grep 'on NVIDIA targets only'
#ifndef __NVCC__
#error programs test this macro to learn that they may use CUDA
#endif
#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <thrust/device_vector.h>
#include <thrust/scan.h>
#include <thrust/sequence.h>
#include <thrust/sort.h>

#include <cub/block/block_reduce.cuh>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>

#include "Inputs/expect.h"

namespace cg = cooperative_groups;

constexpr int kCount = 128;

__device__ int total;

__global__ void run(const int* values) {
  using Reduce = cub::BlockReduce<int, kCount>;
  __shared__ Reduce::TempStorage storage;
  int sum = Reduce(storage).Sum(values[threadIdx.x]);
  if (threadIdx.x == 0) EXPECT(sum == kCount * (kCount - 1) / 2);

  cg::thread_block block = cg::this_thread_block();
  cuda::atomic_ref<int, cuda::thread_scope_device> cell(total);
  cg::reduce_update_async(cg::tiled_partition<32>(block), cell, 1, cg::plus<int>());
  block.sync();
  EXPECT(cell.load() == kCount);

  __shared__ int copy[kCount];
  using Barrier = cuda::barrier<cuda::thread_scope_block>;
  alignas(Barrier) __shared__ char space[sizeof(Barrier)];
  auto& barrier = *reinterpret_cast<Barrier*>(space);
  if (threadIdx.x == 0) init(&barrier, kCount);
  block.sync();
  cuda::memcpy_async(block, copy, values, sizeof copy, barrier);
  barrier.arrive_and_wait();
  EXPECT(copy[threadIdx.x] == kCount - 1 - threadIdx.x);
}

int main() {
  thrust::device_vector<int> values(kCount);
  thrust::sequence(values.begin(), values.end());
  thrust::sort(values.begin(), values.end(), thrust::greater<int>());
  run<<<1, kCount>>>(thrust::raw_pointer_cast(values.data()));
  thrust::inclusive_scan(values.begin(), values.end(), values.begin());
  assert(values[1] == 2 * kCount - 3 && values.back() == kCount * (kCount - 1) / 2);
  return verdict();
}
