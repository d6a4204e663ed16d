// A block has 65,536 registers, so 1,024 threads cannot keep 100 values each.
// REQUIRES: ptxas
// RUN: lockstep run %s -I %inputs | grep cudaErrorLaunchOutOfResources
// RUN: lockstep run %s -I %inputs --maxrregcount 64 | grep cudaSuccess
// RUN: lockstep run %s -I %inputs '-DBOUNDS=__launch_bounds__(1024)' | grep cudaSuccess
// RUN: lockstep run %s -I %inputs '-DBOUNDS=__maxnreg__(64)' | grep cudaSuccess
#include "lanes.h"

#ifndef BOUNDS
#define BOUNDS
#endif

constexpr int kValues = 100;

__global__ void BOUNDS mix(float* data, int rounds) {
  float values[kValues];
#pragma unroll
  for (int i = 0; i < kValues; ++i) values[i] = data[i * 1024 + threadIdx.x];
  for (int round = 0; round < rounds; ++round) {
#pragma unroll
    for (int i = 0; i < kValues; ++i) values[i] = values[i] * values[(i + 37) % kValues] + 1;
  }
#pragma unroll
  for (int i = 0; i < kValues; ++i) data[i * 1024 + threadIdx.x] = values[i];
}

int main() {
  float* data = managed<float>({}, kValues * 1024);
  mix<<<1, 256>>>(data, 2);
  assert(outcome() == cudaSuccess);
  mix<<<1, 1024>>>(data, 2);
  puts(cudaGetErrorName(outcome()));
}
