// The expected lines are what NVIDIA's cuRAND 10.4 prints.
// RUN: lockstep run %S/Inputs/sequences.cpp -lcurand | FileCheck %s --match-full-lines
// CHECK: 48542993 1225999208 2317509034 644046316
// CHECK: 0.7056031 0.0769825
// CHECK: 1.5851 0.9931
// CHECK: 0.438450844718423 0.494743767761633
// CHECK: 2336459095 3966386679 3861178454 351478048
// CHECK: 0.9334587 0.7845227
// CHECK: -0.8493 3.1352
// CHECK: 0.880520268400938 0.037093813105142
//
// The manual has number i of XORWOW come from subsequence i mod 4096.
// RUN: lockstep check %s
#include <curand.h>
#include <curand_kernel.h>

__global__ void compare(const unsigned* made) {
  curandState state;
  const unsigned subsequence = threadIdx.x * 127;
  curand_init(99, subsequence, 0, &state);
  assert(made[subsequence] == curand(&state) && made[4096 + subsequence] == curand(&state));
}

int main() {
  unsigned* made;
  curandGenerator_t generator;
  assert(!cudaMalloc(&made, 8192 * 4));
  assert(!curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT));
  assert(!curandSetPseudoRandomGeneratorSeed(generator, 99));
  assert(!curandGenerate(generator, made, 5000) && !curandGenerate(generator, made + 5000, 3192));
  compare<<<1, 32>>>(made);
  assert(!cudaDeviceSynchronize());
  assert(curandGenerateNormal(generator, (float*)made, 3, 0, 1) ==
         CURAND_STATUS_LENGTH_NOT_MULTIPLE);
}
