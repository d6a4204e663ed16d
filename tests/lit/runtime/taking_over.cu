// The JIT takes over blocks that are already running.
//
// RUN: export LOCKSTEP_CACHE=%t.cache && rm -rf %t.cache
// RUN: lockstep run -v %s 2>&1 | FileCheck %s
// RUN: lockstep run -v %s --target gfx1100 2>&1 | FileCheck %s
// CHECK: kernel oneWorks{{.*}}: compiled by the JIT for the rest of 96x1x1 blocks
// CHECK: kernel allRotate{{.*}}: compiled by the JIT for the rest of 128x1x1 blocks
// CHECK: ok
#include <cooperative_groups.h>

#include <cstdio>

__host__ __device__ unsigned scramble(unsigned value, int trips) {
  unsigned table[8] = {};
  for (int trip = 0; trip < trips; ++trip) value = table[value % 8] += value * 747796405 + trip;
  return value;
}

// The other threads wait at the barrier meanwhile.
__global__ void oneWorks(unsigned* out, int trips) {
  __shared__ unsigned result, before[96];
  before[threadIdx.x] = 3 * threadIdx.x;
  if (threadIdx.x == 37) result = scramble(1, trips);
  __syncthreads();
  out[threadIdx.x] = result + before[95 - threadIdx.x];
}

__global__ void allRotate(unsigned* ring, int steps) {
  const auto grid = cooperative_groups::this_grid();
  const unsigned own = grid.thread_rank();
  for (int step = 0; step < steps; ++step) {
    const unsigned next = ring[(own + 1) % grid.size()];
    grid.sync();
    ring[own] = next + 1;
    grid.sync();
  }
}

int main() {
  constexpr unsigned kThreads = 8 * 128;
  int trips = 10'000'000, steps = 30'000;
  unsigned* data;
  cudaMallocManaged(&data, kThreads * sizeof *data);
  oneWorks<<<1, 96>>>(data, trips);
  const unsigned result = scramble(1, trips);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (unsigned at = 0; at < 96; ++at) {
    if (data[at] != result + 3 * (95 - at)) return 2;
  }

  for (unsigned at = 0; at < kThreads; ++at) data[at] = at;
  void* arguments[] = {&data, &steps};
  cudaLaunchCooperativeKernel(reinterpret_cast<void*>(allRotate), 8, 128, arguments);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (unsigned at = 0; at < kThreads; ++at) {
    if (data[at] != (at + steps) % kThreads + steps) return 3;
  }
  puts("ok");
}
