// A call through a pointer that differs from lane to lane. A wave has one program counter, so the
// compiler builds a waterfall loop: each trip takes the first waiting lane's pointer, and calls it
// for all the lanes that hold the same one. To see it:
//
//     lockstep build examples/rdna3/waterfall.cu --target gfx1100 --emit asm -o -
#include <cstdio>

__device__ int twice(int x) { return 2 * x; }
__device__ int square(int x) { return x * x; }
__device__ int negative(int x) { return -x; }

__device__ int (*operations[])(int) = {twice, square, negative};

__global__ void apply(int* results) {
  results[threadIdx.x] = operations[threadIdx.x % 3](threadIdx.x);
}

int main() {
  constexpr int kCount = 6;
  int* results;
  cudaMallocManaged(&results, kCount * sizeof(int));
  apply<<<1, kCount>>>(results);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  for (int i = 0; i < kCount; ++i) printf("%d%c", results[i], i + 1 < kCount ? ' ' : '\n');
  cudaFree(results);
}
