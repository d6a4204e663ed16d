// Rules of the RDNA3 manual (3.3.4.1) and of HIP's.
// RUN: lockstep run %s -I %inputs --target gfx1100
// RUN: lockstep build %s -I %inputs --target gfx1100 --wave64 -o %t && %t
// RUN: not --crash env HIP_VISIBLE_DEVICES=-1 %t
#include <hip/hip_runtime.h>
#include <unistd.h>

#include "lanes.h"

__global__ void straddle(int64_t* out) {
  __shared__ volatile unsigned words[256];
  words[255] = 7;
  __syncthreads();
  asm volatile("ds_load_b64 %0, %1\n s_waitcnt lgkmcnt(0)" : "=v"(out[0]) : "v"(1020) : "memory");
  out[1] = words[threadIdx.x + 255];
  out[2] = warpSize;
}

__global__ void stamp(int64_t* time) { *time = wall_clock64(); }

int main() {
  int64_t* out = managed<int64_t>({-1});
  straddle<<<1, 1>>>(out);
  int lanes = 0, kilohertz = 0;
  hipDeviceGetAttribute(&lanes, hipDeviceAttributeWarpSize, 0);
  assert(outcome() == hipSuccess && out[0] == 0 && out[1] == 7 && out[2] == lanes);

  hipDeviceGetAttribute(&kilohertz, hipDeviceAttributeWallClockRate, 0);
  for (int round = 0; round < 2; ++round) {
    stamp<<<1, 1>>>(out + round);
    assert(outcome() == hipSuccess && usleep(20'000) == 0);
  }
  assert((out[1] - out[0]) / kilohertz >= 20);
  assert(hipMallocManaged(&out, 0) == hipSuccess && out == nullptr);
}
