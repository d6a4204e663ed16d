// A tile of sums stays in registers without `#pragma unroll`, as it does under nvcc.
// RUN: lockstep build %s --emit asm -o - | FileCheck %s --implicit-check-not=.local
// CHECK-COUNT-128: fma.rn.f32
__device__ void accumulate(float* sums, const float* a, const float* b) {
  for (int part = 0; part < 4; ++part)
    for (int row = 0; row < 8; ++row)
      for (int column = 0; column < 4; ++column)
        sums[row * 16 + part * 4 + column] += a[row] * b[part * 4 + column];
}

__global__ void product(const float* a, const float* b, float* out, int depth) {
  float sums[128] = {};
  for (int k = 0; k < depth; ++k) accumulate(sums, a + 8 * k, b + 16 * k);
  for (int row = 0; row < 8; ++row)
    for (int column = 0; column < 16; ++column)
      out[row * depth + column] += sums[row * 16 + column];
}
