// Launches a transpose kernel on a square matrix, and checks the result.
#pragma once

#include <cstdio>

constexpr int kSize = 256;
constexpr int kTile = 32;

inline int run(void (*transpose)(const float* in, float* out)) {
  float *in, *out;
  cudaMallocManaged(&in, kSize * kSize * sizeof(float));
  cudaMallocManaged(&out, kSize * kSize * sizeof(float));
  for (int i = 0; i < kSize * kSize; ++i) in[i] = i;
  transpose<<<dim3(kSize / kTile, kSize / kTile), dim3(kTile, kTile)>>>(in, out);
  bool right = cudaDeviceSynchronize() == cudaSuccess;
  for (int i = 0; i < kSize * kSize; ++i)
    right = right && out[i] == in[i % kSize * kSize + i / kSize];
  cudaFree(in);
  cudaFree(out);
  std::puts(right ? "transposed" : "WRONG");
  return right ? 0 : 1;
}
