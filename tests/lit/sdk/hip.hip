// HIP sees the whole wave as its warp, and has richer vectors and more atomics.
//
// RUN: %everywhere %s
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_runtime.h>

#include "Inputs/expect.h"

__device__ float lowest;

template <int kScale, class T>
__global__ void run(int waveSize) {
  HIP_DYNAMIC_SHARED(T, shared)
  int t = hipThreadIdx_x, lane = t % waveSize, last = waveSize - 1;
  EXPECT(warpSize == waveSize && __lane_id() == lane);
  EXPECT(__shfl(t, last - lane) == (t ^ last) && __shfl_xor(t, waveSize / 2) == (t ^ waveSize / 2));
  EXPECT(__shfl_down(t, 1) == (lane == last ? t : t + 1));
  EXPECT(__ballot(lane == last) == 1ull << last && __popcll(__lanemask_gt()) == last - lane);
  if (lane == 1 || lane == last) EXPECT(__shfl(t, lane == 1 ? last : 1) == (t ^ (last - 1)));

  auto tile = cooperative_groups::tiled_partition<16>(cooperative_groups::this_thread_block());
  EXPECT(tile.ballot(t % 16 == 3) == 8 && tile.shfl(t, 0) == t / 16 * 16);

  shared[t] = kScale * t;
  atomicMin(&lowest, float(-t));
  __syncthreads();
  EXPECT(shared[127 - t] == kScale * (127 - t) && lowest == -127);

  EXPECT(__bitextract_u32(t << 8, 9, 4) == t / 2 % 16 && __bitinsert_u64(~0ull, 0, 4, 60) == 15);

  float3 v = make_float3(t, 1, 2) * 2 + make_float3(1, 1, 1);
  v -= 1;
  EXPECT(-v == make_float3(-2 * t, -2, -4) && (make_int2(t, 6) & 3) != make_int2(t, 6));

  constexpr int3 kBraced = {1, 2, 3};
  const float4 zeros = {0};
  EXPECT(float4(t, 1, 2, 3) == make_float4(t, 1, 2, 3) && kBraced.z == 3 && zeros.w == 0);
  EXPECT(uchar3(7) == make_uchar3(7, 7, 7) && double2{2.5}.y == 2.5 && int1(t).x == t);
  static_assert(__is_trivial(float4) && !__is_convertible(float, float4));
}

int main() {
  hipLaunchKernelGGL(HIP_KERNEL_NAME(run<3, int>), 1, 128, 128 * sizeof(int), 0,
                     __LOCKSTEP_WAVE_SIZE__);
  return verdict();
}
