// A launch or a copy that the API refuses is a bug, unless the program reads the error.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
// RUN: %expect %s -O2
#include "Inputs/buffers.h"

__global__ void nothing() {}
__device__ int table[4];

volatile int sink;

int main() {
  int *device = zeroed(), host[8] = {};
  nothing<<<1, 2048>>>();
  nothing<<<0, 1>>>();
  sink = cudaGetLastError();
  sink = cudaLaunchKernel(reinterpret_cast<void*>(nothing), 1, 2048, nullptr, 0, nullptr);
  sink = cudaMemcpyToSymbol(table, host, sizeof host);
  if (cudaMemcpy2D(device, 4, host, 4, 8, 2, cudaMemcpyHostToDevice) == cudaSuccess) return 2;
  cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice);
  sink = cudaPeekAtLastError();

  nothing<<<1, 2048>>>();                                          // BUG: invalid-launch
  nothing<<<0, 1>>>();                                             // BUG: invalid-launch
  nothing<<<1, 1, 1 << 20>>>();                                    // BUG: invalid-launch
  cudaMemcpyToSymbol(table, host, sizeof host);                    // BUG: out-of-bounds
  cudaMemcpyToSymbol(host, host, 4);                               // BUG: invalid-copy
  cudaMemcpy2D(device, 4, host, 4, 8, 2, cudaMemcpyHostToDevice);  // BUG: invalid-copy
  cudaMemcpy(device, nullptr, 4, cudaMemcpyHostToDevice);          // BUG: invalid-copy
  return finish();
}
