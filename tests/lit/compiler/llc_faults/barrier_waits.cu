// A store reaches the barrier around the loop, and must be complete before it.
// RUN: lockstep build %s --target gfx1100 --emit asm -o - | FileCheck %s
// CHECK: Loop Header
// CHECK: s_waitcnt {{.*}}lgkmcnt(0)
// CHECK-NOT: ds_
// CHECK: s_barrier
__global__ void relay(int* out, int rounds) {
  __shared__ int cells[128];
#pragma nounroll
  for (int round = 0; round < rounds; ++round) {
    __syncthreads();
    cells[threadIdx.x + round % 2 * 64] = cells[(threadIdx.x + 1) % 64 + (round + 1) % 2 * 64] + 1;
  }
  *out = cells[0];
}
