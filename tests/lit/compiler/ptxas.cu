// NVIDIA's assembler accepts what we write.
// REQUIRES: ptxas
// RUN: lockstep build %s -o %t.ptx && ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: lockstep build %s -g -o %t.ptx && ptxas -arch=sm_80 -lineinfo %t.ptx -o %t.cubin
// RUN: lockstep build %s -O0 -g -o %t.ptx && ptxas -arch=sm_80 %t.ptx -o %t.cubin
// RUN: lockstep build %examples/hello_constant.mlir --target sm_61 -g -o %t.ptx
// RUN: ptxas -arch=sm_75 %t.ptx -o %t.cubin
// RUN: lockstep build %examples/hello_constant.mlir --target sm_90a -o %t.ptx
// RUN: ptxas -arch=sm_90a %t.ptx -o %t.cubin
#include <cassert>
#include <cstdio>

__constant__ float weights[4] = {1, 2, 3, 4};
__managed__ int calls;

namespace {
__device__ __noinline__ int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
}  // namespace

template <class T>
__global__ void mixed(T* data, int n) {
  __shared__ T tile[32];
  assert(n > 0);
  tile[threadIdx.x] = sin(data[threadIdx.x]) * weights[n % 4];
  __syncthreads();
  data[threadIdx.x] = __shfl_down_sync(~0u, tile[31 - threadIdx.x], 1);
  printf("%d\n", atomicAdd(&calls, factorial(n)));
}
template __global__ void mixed(float*, int);
