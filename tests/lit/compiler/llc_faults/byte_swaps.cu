// llc alone gets wide byte swaps wrong at -O0.
// RUN: lockstep run %s --target gfx1100 -O0 | FileCheck %s
// RUN: lockstep run %s --target gfx1100 | FileCheck %s
// CHECK: 0807060504030201
#include <cstdio>

__global__ void swap(unsigned long long* data) {
  data[threadIdx.x] = __builtin_bswap64(data[threadIdx.x]);
}

int main() {
  unsigned long long* data;
  cudaMallocManaged(&data, sizeof *data);
  *data = 0x0102030405060708;
  swap<<<1, 1>>>(data);
  cudaDeviceSynchronize();
  printf("%016llx\n", *data);
}
