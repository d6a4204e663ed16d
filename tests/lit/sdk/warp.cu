// Warp functions, counting barriers and atomics. In wave64 a warp is still 32 lanes.
//
// RUN: %everywhere %s
// RUN: lockstep run --target sm_61 %s
#include "Inputs/expect.h"

constexpr unsigned kAll = ~0u;
constexpr int kThreads = 96, kBlocks = 2;

__global__ void exchange() {
  int t = threadIdx.x, lane = t % 32, base = t - lane, same;
  EXPECT(warpSize == 32 && __CUDACC__);
  __syncwarp();
  EXPECT(__shfl_sync(kAll, t, 35) == base + 3 && __shfl_sync(kAll, t, 9, 8) == t / 8 * 8 + 1);
  EXPECT(__shfl_up_sync(kAll, t * 0.5, 3, 16) == (t % 16 < 3 ? t : t - 3) * 0.5);
  EXPECT(__shfl_down_sync(kAll, 1ll * t << 33, 5) == 1ll * (lane < 27 ? t + 5 : t) << 33);
  EXPECT(__shfl_xor_sync(kAll, float(t), 8, 8) == (t & 8 ? t ^ 8 : t));
  EXPECT(__ballot_sync(kAll, t >= 40) == (base == 0 ? 0 : base == 32 ? 0xffffff00 : kAll));
  EXPECT(!__any_sync(kAll, t == 40) == (base != 32));
  EXPECT(!__all_sync(kAll, t != 40) == (base == 32));
  EXPECT(__match_any_sync(kAll, 1ull * (t % 4) << 40) == 0x11111111u << t % 4);
  EXPECT(__match_all_sync(kAll, t / 48, &same) == (base == 32 ? 0 : kAll) && !same == (base == 32));
  EXPECT(__reduce_add_sync(kAll, t) == 32 * base + 496);
  unsigned mine = t % 2 ? 0xaaaaaaaa : 0x55555555;
  EXPECT(__reduce_min_sync(mine, -t) == -(base + 30 + t % 2));
}

__global__ void barriers() {
  int t = threadIdx.x;
  EXPECT(__syncthreads_count(t % 3) == 64);
  if (t < 64) return;
  EXPECT(__syncthreads_and(t >= 64) && !__syncthreads_and(t != 70));
  EXPECT(__syncthreads_or(t == 95) && !__syncthreads_or(0));
}

struct Cells {
  int sum, lowest;
  unsigned highest, bits, counter, countdown;
  unsigned long long wide;
  long long wideLowest;
  float single;
  double twice;
};
__device__ Cells total;

#define UPDATE(cells, scope)                                                          \
  atomicSub##scope(&cells.sum, t);                                                    \
  atomicMin##scope(&cells.lowest, -t);                                                \
  atomicMax##scope(&cells.highest, t == 7 ? 0x80000000 : t);                          \
  atomicOr##scope(&cells.bits, 1u << t % 20);                                         \
  atomicInc##scope(&cells.counter, 4);                                                \
  atomicDec##scope(&cells.countdown, 4);                                              \
  atomicMin##scope(&cells.wideLowest, -1ll * t * (1ll << 32));                        \
  atomicAdd##scope(&cells.single, 0.5f);                                              \
  atomicAdd##scope(&cells.twice, 0.25);                                               \
  for (unsigned long long guess = 0, seen;                                            \
       (seen = atomicCAS##scope(&cells.wide, guess, guess + (1ull << 32))) != guess;) \
    guess = seen;

__device__ void expectUpdates(const Cells& cells, int rounds) {
  int count = rounds * kThreads;
  EXPECT(cells.sum == -95 * count / 2 && cells.lowest == -95 &&
         cells.wideLowest == -95 * (1ll << 32));
  EXPECT(cells.highest == 0x80000000 && cells.bits == 0xfffff && cells.wide == 1ull * count << 32);
  EXPECT(cells.counter == count % 5 && cells.countdown == (5 - count % 5) % 5);
  EXPECT(cells.single == count / 2 && cells.twice == count / 4);
}

__global__ void update() {
  __shared__ Cells local;
  int t = threadIdx.x;
  if (t == 0) local = {};
  __syncthreads();
  UPDATE(local, _block)
  UPDATE(total, )
  UPDATE(total, _system)
  __syncthreads();
  expectUpdates(local, 1);
}

__global__ void inspect() {
  expectUpdates(total, 2 * kBlocks);
  EXPECT(atomicExch(&total.single, 1.5f) == kBlocks * kThreads && total.single == 1.5f);
}

int main() {
  exchange<<<1, kThreads>>>();
  barriers<<<1, kThreads>>>();
  update<<<kBlocks, kThreads>>>();
  inspect<<<1, 1>>>();
  return verdict();
}
