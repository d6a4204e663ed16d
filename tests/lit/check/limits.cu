// A build for check lets the same launches pass, and fail, as any other.
// RUN: %expect %s --target sm_80
// RUN: %expect %s --target gfx1100
#include "Inputs/buffers.h"

__global__ void takesAllShared(int* out) {
  __shared__ int first[256], second[256];
  extern __shared__ int rest[];
  first[threadIdx.x] = second[threadIdx.x] = rest[threadIdx.x] = 1;
  out[threadIdx.x] = first[threadIdx.x] + second[threadIdx.x] + rest[threadIdx.x];
}

__global__ void keepsManySums(const float* in, float* out, int rows) {
  float sums[80] = {};
  for (int row = 0; row < rows; ++row) {
    float power = 1;
#pragma unroll
    for (float& sum : sums) sum += power *= in[row];
  }
#pragma unroll
  for (int index = 0; index < 80; ++index) out[index * 1024 + threadIdx.x] = sums[index];
}

int main() {
  cudaDeviceProp device;
  cudaGetDeviceProperties(&device, 0);
  const size_t rest = device.sharedMemPerBlock - 2048;
  takesAllShared<<<1, 256, rest>>>(fresh());
  keepsManySums<<<1, 512>>>(zeroed<float>(), fresh<float>(80 * 1024), 2);
  keepsManySums<<<1, 1024>>>(zeroed<float>(), fresh<float>(80 * 1024), 2);  // BUG(nvidia): invalid-launch
  takesAllShared<<<1, 256, rest + 4>>>(fresh());                            // BUG: invalid-launch
  return finish();
}
