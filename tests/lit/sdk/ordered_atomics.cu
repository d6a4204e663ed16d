// The __nv_atomic_* functions, with the results that the programming guide gives them.
//
// RUN: %everywhere %s
// RUN: lockstep run %s --target sm_61
//
// Their orders hand the message over, so check finds no race.
// RUN: lockstep check %s --target sm_80 && lockstep check %s --target gfx1100
#include "Inputs/expect.h"

constexpr int kRelaxed = __NV_ATOMIC_RELAXED;

struct alignas(4) Pair {
  short low, high;
};

__device__ int count;
__device__ long long least;
__device__ unsigned bits = 0xf0;
__device__ double sum;
__device__ Pair pair;
__device__ unsigned char ready[4];
__device__ int message;

__global__ void update() {
  __nv_atomic_add(&count, 3, kRelaxed);
  __nv_atomic_sub(&count, 1, __NV_ATOMIC_ACQ_REL, __NV_THREAD_SCOPE_DEVICE);
  __nv_atomic_min(&least, -int(threadIdx.x), kRelaxed, __NV_THREAD_SCOPE_BLOCK);
  __nv_atomic_add(&sum, 0.5, __NV_ATOMIC_SEQ_CST);
}

__global__ void fetch() {
  EXPECT(count == 128 && least == -63 && sum == 32);
  EXPECT(__nv_atomic_fetch_max(&least, 5, kRelaxed) == -63 && least == 5);
  EXPECT(__nv_atomic_fetch_sub(&sum, 2, kRelaxed) == 32 && sum == 30);
  EXPECT(__nv_atomic_fetch_and(&bits, 0x3c, kRelaxed) == 0xf0);
  EXPECT(__nv_atomic_fetch_or(&bits, 0x11, kRelaxed) == 0x30);
  EXPECT(__nv_atomic_fetch_xor(&bits, 0x03, kRelaxed) == 0x31 && bits == 0x32);

  Pair first{1, 2}, second{3, 4}, old;
  __nv_atomic_store(&pair, &first, kRelaxed);
  __nv_atomic_exchange(&pair, &second, &old, kRelaxed);
  EXPECT(old.high == 2);
  EXPECT(!__nv_atomic_compare_exchange(&pair, &old, &first, true, kRelaxed, kRelaxed));
  EXPECT(old.low == 3);
  EXPECT(__nv_atomic_compare_exchange_n(&pair, &old, {5, 6}, true, __NV_ATOMIC_ACQUIRE, kRelaxed));
  __nv_atomic_load(&pair, &old, kRelaxed);
  EXPECT(old.low == 5 && old.high == 6);
}

__global__ void handOver() {
  if (blockIdx.x == 0) {
    message = 7;
    __nv_atomic_store_n(&ready[1], 1, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);
    return;
  }
  if (blockIdx.x == 1) {
    while (!__nv_atomic_load_n(&ready[1], __NV_ATOMIC_ACQUIRE, __NV_THREAD_SCOPE_DEVICE));
  } else {
    while (!__nv_atomic_load_n(&ready[1], kRelaxed));
    __nv_atomic_thread_fence(__NV_ATOMIC_ACQUIRE);
  }
  EXPECT(message == 7);
}

int main() {
  update<<<1, 64>>>();
  fetch<<<1, 1>>>();
  handOver<<<3, 1>>>();
  return verdict();
}
