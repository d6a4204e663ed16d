// RUN: %expect %s --target sm_80

// Asynchronous copies, mbarriers and named barriers: each used rightly, and then wrongly.
#include <cuda_pipeline.h>

#include "Inputs/buffers.h"

template <int kLeft>
__global__ void doubleBuffered(const int* in, int* out) {
  __shared__ int stages[2][64];
  int t = threadIdx.x, sum = 0;
  __pipeline_memcpy_async(&stages[0][t], &in[t], 4);
  __pipeline_commit();
  for (int i = 0; i < 4; ++i) {
    __pipeline_memcpy_async(&stages[(i + 1) % 2][t], &in[64 * i + t], 4);
    __pipeline_commit();
    __pipeline_wait_prior(kLeft);
    __syncthreads();
    sum += stages[i % 2][63 - t];
    __syncthreads();
  }
  out[t] = sum;
}

__global__ void neverWaits(const int* in, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // BUG: race
  __pipeline_commit();
  __syncthreads();
  out[threadIdx.x] = tile[threadIdx.x];  // BUG: race
}

__global__ void waitsAfterTheBarrier(const int* in, int* out) {
  __shared__ int tile[64];
  __pipeline_memcpy_async(&tile[threadIdx.x], &in[threadIdx.x], 4);  // BUG: race
  __pipeline_commit();
  __syncthreads();
  __pipeline_wait_prior(0);
  out[threadIdx.x] = tile[threadIdx.x ^ 1];  // BUG: race
}

__device__ void initialise(unsigned long long* barrier, int count) {
  asm volatile("mbarrier.init.b64 [%0], %1;" ::"l"(barrier), "r"(count) : "memory");
}

__device__ unsigned long long arrive(unsigned long long* barrier) {
  unsigned long long state;
  asm volatile("mbarrier.arrive.b64 %0, [%1];" : "=l"(state) : "l"(barrier) : "memory");
  return state;
}

__device__ bool hasPassed(unsigned long long* barrier, unsigned long long state) {
  int done;
  asm volatile("{ .reg .pred p; mbarrier.test_wait.b64 p, [%1], %2; selp.b32 %0, 1, 0, p; }"  // BUG: deadlock
               : "=r"(done)
               : "l"(barrier), "l"(state)
               : "memory");
  return done;
}

__global__ void splitBarrier(int* out, int count) {
  __shared__ unsigned long long barrier;
  __shared__ int early[64], late[64];
  int t = threadIdx.x;
  if (t == 0) initialise(&barrier, count);
  late[t] = 0;
  __syncthreads();
  early[t] = t;
  unsigned long long state = arrive(&barrier);
  late[t] = t;  // BUG: race
  while (!hasPassed(&barrier, state)) {}
  out[t] = early[63 - t];
  out[64 + t] = late[63 - t];  // BUG: race
}

__global__ void producerAndConsumer(int* out) {
  __shared__ int slot[32], unguarded[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  if (warp == 0) unguarded[lane] = 0;
  __syncthreads();
  for (int i = 0; i < 3 && warp == 0; ++i) {
    slot[lane] = i;
    unguarded[lane] = i + 1;  // BUG: race
    asm volatile("bar.arrive 1, 64;" ::: "memory");
    asm volatile("bar.sync 2, 64;" ::: "memory");
  }
  for (int i = 0; i < 3 && warp == 1; ++i) {
    asm volatile("bar.sync 1, 64;" ::: "memory");
    out[32 * i + lane] = slot[31 - lane];
    asm volatile("bar.arrive 2, 64;" ::: "memory");
  }
  if (warp == 2) out[500 + lane] = unguarded[lane];  // BUG: race
  __syncthreads();
}

__global__ void meetsFromTwoBranches(int* out) {
  __shared__ int row[32];
  int t = threadIdx.x;
  if (t % 2 == 0) {
    row[t] = out[t];
    __syncwarp();
    out[t] = row[t + 1];
  } else {
    row[t] = 3;
    __syncwarp();
    out[t] += row[t - 1];
  }
}

int main() {
  doubleBuffered<1><<<1, 64>>>(zeroed(), fresh());
  neverWaits<<<1, 64>>>(zeroed(), fresh());
  waitsAfterTheBarrier<<<1, 64>>>(zeroed(), fresh());
  producerAndConsumer<<<1, 96>>>(fresh());
  meetsFromTwoBranches<<<1, 32>>>(zeroed());
  splitBarrier<<<1, 64>>>(fresh(), 64);
  splitBarrier<<<1, 64>>>(fresh(), 65);
  finish();
}
