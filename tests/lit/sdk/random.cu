// RUN: %everywhere %s | FileCheck %s

// The first Philox words are the known answers of Random123. The others are from cuRAND 10.4.
#include <curand_kernel.h>

template <class State>
__device__ void show() {
  State state;
  curand_init(0x1234567895, 5, 16, &state);
  const unsigned word = curand(&state);
  const float uniform = curand_uniform(&state);
  const double fine = curand_uniform_double(&state);
  printf("%u %.6f %.14f %.4f\n", word, uniform, fine, curand_normal(&state));
}

__global__ void draw() {
  curandStatePhilox4_32_10_t state;
  curand_init(0, 0, 0, &state);
  const uint4 words = curand4(&state);
  // CHECK: 6627e8d5 e169c58d bc57ac4c 9b00dbd8
  printf("%x %x %x %x\n", words.x, words.y, words.z, words.w);
  // CHECK-NEXT: 2613886911 0.584745 0.56003700892408 -0.1241
  show<curandState>();
  // CHECK-NEXT: 1226458878 0.284556 0.57329159975052 -1.8133
  show<curandStatePhilox4_32_10_t>();
}

int main() {
  draw<<<1, 1>>>();
  cudaDeviceSynchronize();
}
