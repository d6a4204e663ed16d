// As with nvcc, a load in an asm statement without `volatile` is repeated after a barrier.
// RUN: lockstep run %s -I %inputs
#include "lanes.h"

__global__ void readTwice(int* out) {
  __shared__ int cell;
  const unsigned address = __cvta_generic_to_shared(&cell);
  for (int round = 0; round < 2; ++round) {
    cell = 3 + round;
    __syncthreads();
    asm("ld.shared.b32 %0, [%1];" : "=r"(out[round]) : "r"(address));
    __syncthreads();
  }
}

int main() {
  int* out = managed<int>({});
  readTwice<<<1, 1>>>(out);
  assert(outcome() == cudaSuccess && out[0] == 3 && out[1] == 4);
}
