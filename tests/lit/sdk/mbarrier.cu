// Two warps meet at a barrier object in shared memory.
// RUN: lockstep run %s
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline_primitives.h>

#include "Inputs/expect.h"

__global__ void exchange() {
  __shared__ __mbarrier_t barrier;
  __shared__ unsigned cells[64];
  if (threadIdx.x == 0) __mbarrier_init(&barrier, 64);
  __syncthreads();
  cells[threadIdx.x] = threadIdx.x;
  __pipeline_arrive_on(&barrier);
  const __mbarrier_token_t token = __mbarrier_arrive(&barrier);
  while (!__mbarrier_test_wait(&barrier, token)) continue;
  EXPECT(cells[63 - threadIdx.x] == 63 - threadIdx.x);
}

int main() {
  exchange<<<1, 64>>>();
  return verdict();
}
