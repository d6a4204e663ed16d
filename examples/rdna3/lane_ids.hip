// Where a thread sits in its wave, or subgroup. No register holds the lane: v_mbcnt counts the
// lanes below it. The wave's number is the same in all lanes, so v_readfirstlane can make it
// scalar.
//
//     lockstep run examples/rdna3/lane_ids.hip --target gfx1100
//     lockstep run examples/rdna3/lane_ids.hip --target gfx1100 --wave64
#include <hip/hip_runtime.h>

#include <cstdio>

__global__ void introduce() {
  const unsigned thread = threadIdx.y * blockDim.x + threadIdx.x;
  const unsigned lane = __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  const unsigned wave = __builtin_amdgcn_readfirstlane(thread / warpSize);
  if (threadIdx.x == 5 && threadIdx.y == 6) {
    printf("thread (5, 6) is lane %u of wave %u, with %d lanes\n", lane, wave, warpSize);
  }
}

int main() {
  introduce<<<1, dim3(16, 8)>>>();
  return hipDeviceSynchronize() == hipSuccess ? 0 : 1;
}
