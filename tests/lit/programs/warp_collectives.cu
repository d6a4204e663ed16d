// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok
// RUN: lockstep run %s --target gfx1100 --wave64 | grep -x ok

// Shuffles with widths, 64-bit values and partial masks, votes, match and reduce, also inside
// divergent branches and a loop that lanes leave one group at a time.
#include <cstdio>

using u64 = unsigned long long;
constexpr int N = 64, RESULTS = 16;
constexpr unsigned ALL = ~0u, THIRDS = 0x49249249;  // Lanes 0, 3, ..., 30.

__host__ __device__ unsigned value(int t) { return (t + 1) * 2654435761u >> 12; }
__host__ __device__ u64 wide(int t) { return u64(value(t) % 3) << 40 | value(t) % 2; }

__global__ void run(u64* out) {
  int t = threadIdx.x, lane = t % 32, same;
  unsigned v = value(t);
  u64* r = out + t * RESULTS;
  r[0] = __shfl_sync(ALL, v, lane * 7 % 32);
  r[1] = __shfl_sync(ALL, v, lane + 11, 8);
  r[2] = __shfl_up_sync(ALL, v, 3, 16);
  r[3] = __shfl_down_sync(ALL, v, 5, 8);
  r[4] = __shfl_xor_sync(ALL, v, 9, 8);  // Earlier segments can be read, later ones cannot.
  r[5] = __shfl_xor_sync(ALL, wide(t), 21);
  r[6] = u64(__shfl_down_sync(ALL, v * 4096.0, 1));
  r[7] = __ballot_sync(ALL, v & 6);
  r[8] = (__any_sync(ALL, t == 40) != 0) + 2 * (__all_sync(ALL, t != 40) != 0);
  r[9] = __match_any_sync(ALL, wide(t));
  r[10] = __match_all_sync(ALL, t < 63, &same);
  r[11] = same != 0;
  if (lane % 3 == 0) {
    r[12] = __shfl_sync(THIRDS, v, 30 - lane);
    r[13] = __ballot_sync(THIRDS, v & 1);
  } else {
    r[12] = __reduce_add_sync(~THIRDS, v);
    r[13] = __reduce_max_sync(~THIRDS, v);
  }
  r[14] = __shfl_xor_sync(lane < 16 ? 0xffffu : 0xffff0000u, v, 15);
  u64 history = 0;
  for (unsigned mask = ALL, round = 0;; ++round) {
    bool stay = v % 5 > round;
    mask = __ballot_sync(mask, stay);
    if (!stay) break;
    history = history * 33 + __shfl_sync(mask, v, __ffs(mask) - 1);
  }
  r[15] = history;
}

void reference(int t, u64* r) {
  int lane = t % 32, base = t - lane;
  auto ballot = [&](auto predicate) {
    unsigned bits = 0;
    for (int l = 0; l < 32; ++l) bits |= unsigned(predicate(base + l) != 0) << l;
    return bits;
  };
  r[0] = value(base + lane * 7 % 32);
  r[1] = value(t / 8 * 8 + (lane + 11) % 8);
  r[2] = value(t % 16 >= 3 ? t - 3 : t);
  r[3] = value(t % 8 + 5 < 8 ? t + 5 : t);
  r[4] = value(t & 8 ? t ^ 9 : t);
  r[5] = wide(t ^ 21);
  r[6] = value(lane < 31 ? t + 1 : t) * 4096ull;
  r[7] = ballot([](int u) { return value(u) & 6; });
  r[8] = base ? 1 : 2;
  r[9] = ballot([&](int u) { return wide(u) == wide(t); });
  r[10] = base ? 0 : ALL;
  r[11] = !base;
  r[12] = r[13] = r[15] = 0;
  if (lane % 3 == 0) {
    r[12] = value(base + 30 - lane);
    r[13] = ballot([](int u) { return value(u) & 1; }) & THIRDS;
  } else {
    for (int l = 0; l < 32; ++l) {
      unsigned v = l % 3 ? value(base + l) : 0;
      r[12] += v;
      if (v > r[13]) r[13] = v;
    }
  }
  r[14] = value(t ^ 15);
  for (unsigned round = 0; round < value(t) % 5; ++round) {
    int leader = base;
    while (value(leader) % 5 <= round) ++leader;
    r[15] = r[15] * 33 + value(leader);
  }
}

int main() {
  u64 *out, got[N][RESULTS], want[RESULTS];
  cudaMalloc(&out, sizeof got);
  run<<<1, N>>>(out);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  for (int t = 0; t < N; ++t) {
    reference(t, want);
    for (int r = 0; r < RESULTS; ++r)
      if (got[t][r] != want[r])
        return printf("thread %d r[%d]: got %#llx, want %#llx\n", t, r, got[t][r], want[r]), 1;
  }
  puts("ok");
}
