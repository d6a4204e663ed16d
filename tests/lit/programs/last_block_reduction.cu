// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok

// A single-launch reduction: each block publishes a partial sum with __threadfence, and whichever
// block finishes last adds them up. The counter wraps to zero, so the kernel can run again.
#include <cstdio>
#include <vector>

constexpr int THREADS = 128, BLOCKS = 37, N = 50001;

__device__ unsigned finished = 0;

__device__ long long blockSum(long long value) {  // The result is valid in thread 0.
  __shared__ long long sums[THREADS];
  sums[threadIdx.x] = value;
  for (int step = THREADS / 2; step; step /= 2) {
    __syncthreads();
    if (threadIdx.x < step) sums[threadIdx.x] = value += sums[threadIdx.x + step];
  }
  return value;
}

__global__ void reduce(const int* in, int n, long long* partials, long long* total) {
  __shared__ bool last;
  long long sum = 0;
  for (int i = blockIdx.x * THREADS + threadIdx.x; i < n; i += gridDim.x * THREADS) sum += in[i];
  sum = blockSum(sum);
  if (threadIdx.x == 0) {
    partials[blockIdx.x] = sum;
    __threadfence();
    last = atomicInc(&finished, gridDim.x - 1) == gridDim.x - 1;
    __threadfence();
  }
  __syncthreads();
  if (!last) return;
  sum = blockSum(threadIdx.x < gridDim.x ? partials[threadIdx.x] : 0);
  if (threadIdx.x == 0) *total = sum;
}

int main() {
  std::vector<int> host(N);
  for (int i = 0; i < N; ++i) host[i] = int(i * 2654435761u >> 1) - 1000000;
  int* in;
  long long *partials, *total;
  cudaMalloc(&in, N * sizeof(int));
  cudaMalloc(&partials, BLOCKS * sizeof(long long));
  cudaMalloc(&total, sizeof(long long));
  cudaMemcpy(in, host.data(), N * sizeof(int), cudaMemcpyHostToDevice);
  for (int n : {N, 1000, 1}) {
    long long got = 0, want = 0;
    reduce<<<BLOCKS, THREADS>>>(in, n, partials, total);
    cudaMemcpy(&got, total, sizeof got, cudaMemcpyDeviceToHost);
    for (int i = 0; i < n; ++i) want += host[i];
    if (got != want) return printf("n = %d: got %lld, want %lld\n", n, got, want), 1;
  }
  puts("ok");
}
