// D = AB + C for each element type and shape, on small integers, whose sums are exact.
//
// RUN: %everywhere %s
#include <mma.h>

#include "Inputs/expect.h"

using namespace nvcuda::wmma;

constexpr int kStride = 32;

__device__ int a(int i, int k) { return (i * 5 + k * 3) % 7 - 3; }
__device__ int b(int k, int j) { return (k * 2 + j * 7) % 5 - 1; }

// A and C are row-major, B and D column-major.
template <int kM, int kN, int kK, class T, class Sum, class Stored = T>
__global__ void multiply() {
  __shared__ __align__(32) Stored rowsOfA[kM * kStride], columnsOfB[kN * kStride];
  __shared__ __align__(32) Sum c[kM * kStride], d[kN * kStride];
  int lane = threadIdx.x;
  for (int i = 0; i < kM; ++i)
    rowsOfA[i * kStride + lane] = a(i, lane), c[i * kStride + lane] = i - lane;
  for (int j = 0; j < kN; ++j) columnsOfB[j * kStride + lane] = b(lane, j);
  __syncthreads();

  fragment<matrix_a, kM, kN, kK, T, row_major> left;
  fragment<matrix_b, kM, kN, kK, T, col_major> right;
  fragment<accumulator, kM, kN, kK, Sum> sum;
  load_matrix_sync(left, rowsOfA, kStride);
  load_matrix_sync(right, columnsOfB, kStride);
  load_matrix_sync(sum, c, kStride, mem_row_major);
  mma_sync(sum, left, right, sum);
  store_matrix_sync(d, sum, kStride, mem_col_major);
  __syncthreads();

  for (int e = lane; e < kM * kN; e += 32) {
    int i = e / kN, j = e % kN, want = i - j;
    for (int k = 0; k < kK; ++k) want += a(i, k) * b(k, j);
    EXPECT(int(d[j * kStride + i]) == want);
  }
}

int main() {
  multiply<16, 16, 16, half, float><<<1, 32>>>();
  multiply<32, 8, 16, half, half><<<1, 32>>>();
  multiply<16, 16, 16, __nv_bfloat16, float><<<1, 32>>>();
  multiply<16, 16, 16, signed char, int><<<1, 32>>>();
  multiply<8, 32, 16, signed char, int><<<1, 32>>>();
  multiply<16, 16, 8, precision::tf32, float, float><<<1, 32>>>();
  multiply<8, 8, 4, double, double><<<1, 32>>>();
  return verdict();
}
