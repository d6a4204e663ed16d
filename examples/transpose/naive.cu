// Step 1 of docs/tutorial.md: each thread moves one element.
#include "harness.h"

__global__ void transpose(const float* in, float* out) {
  int x = blockIdx.x * kTile + threadIdx.x;
  int y = blockIdx.y * kTile + threadIdx.y;
  float value = in[y * kSize + x];
  out[x * kSize + y] = value;
}

int main() { return run(transpose); }
