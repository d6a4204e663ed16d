// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok
// RUN: lockstep run %s --target gfx1100 | grep -x ok

// __syncthreads after whole warps have exited, inside a called function and under a per-block
// condition; __syncthreads_count/and/or, also as a loop condition, in a block with a partial warp.
#include <cstdio>

constexpr int WIDE = 256, ODD = 77, BLOCKS = 3;

__device__ __noinline__ int mirror(int* buffer, int value) {
  buffer[threadIdx.x] = value;
  __syncthreads();
  value = buffer[blockDim.x - 1 - threadIdx.x];
  __syncthreads();
  return value;
}

// A tree reduction in which the upper half of the remaining warps exits at every level.
__global__ void shrink(int* out) {
  __shared__ int sums[WIDE];
  int t = threadIdx.x, value = t * t + blockIdx.x;
  for (int live = WIDE / 2; live >= 32; live /= 2) {
    if (t >= live) sums[t] = value;
    __syncthreads();
    if (t >= live) return;
    value += sums[t + live];
  }
  out[blockIdx.x * 32 + t] = value;
}

__global__ void vote(int* out) {
  __shared__ int buffer[ODD];
  int t = threadIdx.x, b = blockIdx.x, *row = out + (b * ODD + t) * 6;
  row[0] = __syncthreads_count(t % (b + 2));  // Any non-zero predicate counts once.
  row[1] = __syncthreads_and(t < ODD - b) != 0;
  row[2] = __syncthreads_or(t == ODD - 2 + b) != 0;
  int rounds = 0;
  for (int work = t * (b + 1); __syncthreads_or(work > 0); work -= 10) ++rounds;
  row[3] = rounds;
  row[4] = b % 2 ? t : mirror(buffer, 3 * t);
  row[5] = __syncthreads_count(1);
}

int main() {
  int *out, sums[BLOCKS][32], votes[BLOCKS][ODD][6];
  cudaMalloc(&out, sizeof votes);
  shrink<<<BLOCKS, WIDE>>>(out);
  cudaMemcpy(sums, out, sizeof sums, cudaMemcpyDeviceToHost);
  vote<<<BLOCKS, ODD>>>(out);
  cudaMemcpy(votes, out, sizeof votes, cudaMemcpyDeviceToHost);
  for (int b = 0; b < BLOCKS; ++b) {
    for (int t = 0; t < 32; ++t) {
      int want = 0;
      for (int i = t; i < WIDE; i += 32) want += i * i + b;
      if (sums[b][t] != want)
        return printf("sum %d,%d: got %d, want %d\n", b, t, sums[b][t], want), 1;
    }
    for (int t = 0; t < ODD; ++t) {
      int count = ODD - (ODD + b + 1) / (b + 2), rounds = ((ODD - 1) * (b + 1) + 9) / 10;
      int want[6] = {count, b == 0, b < 2, rounds, b % 2 ? t : 3 * (ODD - 1 - t), ODD};
      for (int r = 0; r < 6; ++r)
        if (votes[b][t][r] != want[r])
          return printf("vote %d,%d,%d: got %d, want %d\n", b, t, r, votes[b][t][r], want[r]), 1;
    }
  }
  puts("ok");
}
