// Only the kernels that --kernel names are checked. The others are compiled and run as by `run`.
// RUN: %status 1 lockstep check %s --kernel consume --engine auto 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %status 1 lockstep check %s --kernel consume --target gfx1100 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %status 1 lockstep check %s --kernel consume -O0 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: %status 1 lockstep check %s --kernel consume --kernel 'produce<1>' 2>&1 | FileCheck %s --check-prefix=BOTH
// RUN: %status 2 lockstep check %s --kernel consumer 2>&1 | FileCheck %s --check-prefix=NONE
// RUN: lockstep build -g %s -o %t
// RUN: %status 1 lockstep check --kernel consume -- %t 2>&1 | FileCheck %s --implicit-check-not=error:
// BOTH: check found 2 problems
// NONE: --kernel consumer: no kernel of that name ran
#include "Inputs/buffers.h"

__noinline__ __device__ int neighbour(int value) {
  __shared__ int tile[64];
  tile[threadIdx.x] = value;
  __syncthreads();
  return tile[threadIdx.x ^ 32];
}

template <int>
__global__ void produce(int* data, int* scratch, int** block) {
  data[threadIdx.x] = neighbour(threadIdx.x);
  *scratch = threadIdx.x;
  if (threadIdx.x == 0) *(*block = static_cast<int*>(malloc(4))) = 1;
}

__global__ void consume(const int* data, int* out, int** block) {
  // CHECK: chosen_kernels.cu:[[@LINE+1]]:{{.*}} error: 4-byte write just past the end
  out[threadIdx.x] = neighbour(data[threadIdx.x] + **block);
}

int main() {
  int *data = fresh(), **block = fresh<int*>();
  produce<1><<<1, 64>>>(data, fresh(), block);
  consume<<<1, 64>>>(data, fresh(63), block);
  return finish();
}
