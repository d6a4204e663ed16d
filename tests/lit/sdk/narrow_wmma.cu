// RUN: lockstep run %s --target sm_80 | FileCheck %s
#include <mma.h>

using namespace nvcuda::wmma;

// nvcc obeys a pragma that a macro expands to, and libraries that see nvcc count on it.
#define UNROLLED #pragma unroll 2

template <int K, class T, class Multiply>
__device__ void show(int left, int right, Multiply multiply) {
  __shared__ __align__(32) int words[64];
  UNROLLED
  for (int i = threadIdx.x; i < 64; i += 32) words[i] = right;
  __syncwarp();
  fragment<matrix_a, 8, 8, K, T, row_major> a;
  fragment<matrix_b, 8, 8, K, T, col_major> b;
  fragment<accumulator, 8, 8, K, int> c;
  // It also takes operands with no comma between them.
  asm volatile("" ::"r"(left) "r"(right));
  fill_fragment(a, left);
  load_matrix_sync(b, words, K);
  fill_fragment(c, 1000);
  multiply(c, a, b);
  if (threadIdx.x == 0) printf("%d\n", c.x[0]);
}

__global__ void products() {
  const auto plain = [](auto& c, auto& a, auto& b) { mma_sync(c, a, b, c); };
  // CHECK: 1192
  show<32, experimental::precision::s4>(-2, 0xdddddddd, plain);
  // CHECK-NEXT: 1832
  show<32, experimental::precision::u4>(2, 0xdddddddd, plain);
  // CHECK-NEXT: 1032
  show<128, experimental::precision::b1>(1, 0xdddddddd,
                                         [](auto& c, auto& a, auto& b) { bmma_sync(c, a, b, c); });
}

int main() {
  products<<<1, 32>>>();
  cudaDeviceSynchronize();
}
