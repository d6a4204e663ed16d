// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok
// RUN: lockstep run %s --target gfx1100 -O0 | grep -x ok

// One load, store or atomic whose generic pointer reaches shared, global, local or constant memory
// depending on the lane, including pointers that were themselves stored in memory.
#include <cstdio>

constexpr int N = 96, W = 4;

__constant__ int constants[W] = {7, 70, 700, 7000};

__device__ __noinline__ void update(int* p, int t) {
  p[t % W] += 5;
  reinterpret_cast<unsigned char*>(p)[(t + 1) % W * 4 + 3] = 1;  // Adds 1 << 24 to that word.
}
__device__ __noinline__ int sum(const int* p) { return p[0] + p[1] + p[2] + p[3]; }

__global__ void run(int* global, int* counter, int* out) {
  __shared__ int shared[N * W], sharedCounter;
  __shared__ int* published[N];
  int local[W], t = threadIdx.x;
  for (int i = 0; i < W; ++i) {
    shared[t * W + i] = 1000 + t;
    global[t * W + i] = 2000 + t;
    local[i] = 3000 + t;
  }
  if (t == 0) sharedCounter = 0;
  int* spaces[3] = {shared + t * W, global + t * W, local};
  update(spaces[t % 3], t);
  published[t] = spaces[t % 2];
  __syncthreads();
  atomicAdd(t % 3 ? counter : &sharedCounter, t);
  __syncthreads();
  int* row = out + t * 6;
  for (int s = 0; s < 3; ++s) row[s] = sum(spaces[(t + s) % 3]);
  row[3] = sum(published[N - 1 - t]);
  row[4] = sum(t % 2 ? constants : local);
  row[5] = *(t % 2 ? counter : &sharedCounter);
}

int total(int t, int space) {
  return W * (1000 * (space + 1) + t) + (space == t % 3 ? 5 + (1 << 24) : 0);
}

int main() {
  int *global, *counter, *out, got[N][6], counts[2] = {};
  cudaMalloc(&global, N * W * sizeof(int));
  cudaMalloc(&counter, sizeof(int));
  cudaMalloc(&out, sizeof got);
  cudaMemset(counter, 0, sizeof(int));
  run<<<1, N>>>(global, counter, out);
  cudaMemcpy(got, out, sizeof got, cudaMemcpyDeviceToHost);
  for (int t = 0; t < N; ++t) counts[t % 3 != 0] += t;
  for (int t = 0; t < N; ++t) {
    int mirror = N - 1 - t, want[6];
    for (int s = 0; s < 3; ++s) want[s] = total(t, (t + s) % 3);
    want[3] = total(mirror, mirror % 2);
    want[4] = t % 2 ? 7777 : total(t, 2);
    want[5] = counts[t % 2];
    for (int r = 0; r < 6; ++r)
      if (got[t][r] != want[r])
        return printf("thread %d result %d: got %d, want %d\n", t, r, got[t][r], want[r]), 1;
  }
  puts("ok");
}
