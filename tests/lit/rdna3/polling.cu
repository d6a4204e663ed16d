// RUN: lockstep run %s --target gfx1100 --engine interpreter | grep -x '7 7 7 7'
// RUN: lockstep run %s --target gfx1100 --engine jit --wave64 | grep -x '7 7 7 7'
// RUN: lockstep run %s --target gfx1100 -O0 | grep -x '7 7 7 7'

// The first wave waits for a later one through LDS, where atomic loads look plain.
#include <cstdio>

template <int Way>
__global__ void wait(int* out) {
  __shared__ int flags[4];
  const auto read = [&](int i) { return __atomic_load_n(&flags[i], __ATOMIC_RELAXED); };
  if (threadIdx.x < 4) flags[threadIdx.x] = 0;
  __syncthreads();
  if (threadIdx.x >= 124) atomicExch(&flags[threadIdx.x % 4], 7);
  if (threadIdx.x != 0) return;
  unsigned trips = 0;
  if (Way == 0) {
    while (read(3) == 0) ++trips;
  } else if (Way == 1) {
    while (atomicAdd(&flags[3], 0) == 0) ++trips;
  } else if (Way == 2) {
    for (int i = 0; i < out[4]; ++i) {
      while (read(i) == 0) ++trips;
    }
  } else {
    // The address changes from trip to trip.
    while (read(trips % 4) == 0) ++trips;
  }
  out[Way] = read(3);
  out[5] = trips;
}

int main() {
  int* out;
  cudaMallocManaged(&out, 6 * sizeof(int));
  out[4] = 4;
  wait<0><<<1, 128>>>(out);
  wait<1><<<1, 128>>>(out);
  wait<2><<<1, 128>>>(out);
  wait<3><<<1, 128>>>(out);
  cudaDeviceSynchronize();
  printf("%d %d %d %d\n", out[0], out[1], out[2], out[3]);
}
