// Waves exchange values through shared memory, which RDNA3 calls LDS: a store, a wait for it, a
// barrier, and a load. To see it:
//
//     lockstep build examples/rdna3/lds_exchange.cu --target gfx1100 --emit asm -o -
#include <cstdio>

constexpr int kThreads = 128;

__global__ void reverse(int* values) {
  __shared__ int staged[kThreads];
  staged[threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = staged[kThreads - 1 - threadIdx.x];
}

int main() {
  int* values;
  cudaMallocManaged(&values, kThreads * sizeof(int));
  for (int i = 0; i < kThreads; ++i) values[i] = i;
  reverse<<<1, kThreads>>>(values);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%d %d ... %d %d\n", values[0], values[1], values[kThreads - 2], values[kThreads - 1]);
  cudaFree(values);
}
