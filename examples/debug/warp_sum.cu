// For docs/tutorial.md: each warp is to sum 32 values, but the result is wrong.
#include <cstdio>

struct Reading {
  int sensor;
  float value;
};

__device__ float warpSum(float sum) {
  for (int offset = 8; offset > 0; offset /= 2) {
    sum += __shfl_down_sync(0xffffffff, sum, offset);
  }
  return sum;
}

__global__ void total(const Reading* readings, float* sums) {
  Reading reading = readings[threadIdx.x];
  float sum = warpSum(reading.value);
  if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum;
}

int main() {
  Reading* readings;
  float* sums;
  cudaMallocManaged(&readings, 64 * sizeof(Reading));
  cudaMallocManaged(&sums, 2 * sizeof(float));
  for (int i = 0; i < 64; ++i) readings[i] = {i, 1};
  total<<<1, 64>>>(readings, sums);
  cudaDeviceSynchronize();
  std::printf("%g and %g; each should be 32\n", sums[0], sums[1]);
}
