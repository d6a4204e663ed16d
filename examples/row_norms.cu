// The length of each row of a matrix, with faults for `lockstep profile` to find: a bank conflict,
// scattered accesses and a divergent branch.
//
//     lockstep profile examples/row_norms.cu --target gfx1100 --html report.html
#include <cstdio>

struct Row {
  float norm, weight, unused[6];
};

__global__ void rowNorms(const float* in, Row* rows, int n) {
  __shared__ float tile[32][32];
  const int x = threadIdx.x, top = blockIdx.x * 32;
  float sum = 0;
  for (int left = 0; left < n; left += 32) {
#pragma unroll 1
    for (int y = 0; y < 32; ++y) {
      tile[y][x] = in[(top + y) * n + left + x];
    }
    __syncthreads();
#pragma unroll 1
    for (int i = 0; i < 32; ++i) {
      sum += tile[x][i] * tile[x][i];
    }
    __syncthreads();
    if (rows[top + x].weight > 0) {
      rows[top + x].norm = sqrtf(sum);
    }
  }
}

int main() {
  constexpr int kSize = 256;
  float* in;
  Row* rows;
  cudaMallocManaged(&in, kSize * kSize * sizeof(float));
  cudaMallocManaged(&rows, kSize * sizeof(Row));
  for (int i = 0; i < kSize * kSize; ++i) in[i] = 0.5f;
  for (int i = 0; i < kSize; ++i) rows[i] = {0, i % 3 == 0 ? 1.0f : 0.0f};
  rowNorms<<<kSize / 32, 32>>>(in, rows, kSize);
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("%g %g\n", rows[0].norm, rows[1].norm);
  cudaFree(in);
  cudaFree(rows);
}
