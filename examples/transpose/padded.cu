// Step 3 of docs/tutorial.md: a longer row puts the words of a column in different banks.
#include "harness.h"

__global__ void transpose(const float* in, float* out) {
  __shared__ float tile[kTile][kTile + 1];
  int x = threadIdx.x, left = blockIdx.x * kTile;
  int y = threadIdx.y, top = blockIdx.y * kTile;
  tile[y][x] = in[(top + y) * kSize + left + x];
  __syncthreads();
  float value = tile[x][y];
  out[(left + y) * kSize + top + x] = value;
}

int main() { return run(transpose); }
