// RUN: %thrice %s --target sm_80 -DBLOCK=8 -DBITS=24
// RUN: %thrice %s --target sm_90a -DBLOCK=16 -DBITS=25

// Products of random numbers, against the rule in docs/ptx.md written out in doubles.
#include <cuda_fp8.h>
#include <mma.h>

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "../Inputs/units.h"

using namespace nvcuda;

__global__ void halves(const __half* a, const __half* b, float* c) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, __half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, __half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums;
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, b, 16);
  wmma::load_matrix_sync(sums, c, 16, wmma::mem_row_major);
  wmma::mma_sync(sums, left, right, sums);
  wmma::store_matrix_sync(c, sums, 16, wmma::mem_row_major);
}

// 64 by 8 by 32.
__global__ void bytes(const __nv_fp8_e4m3* a, const __nv_fp8_e4m3* b, float* c) {
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
  __shared__ __align__(128) uint8_t left[2][64][16], right[2][8][16];
  const int t = threadIdx.x;
  for (int k = 0; k < 32 && t < 64; ++k) {
    left[k / 16][t][k % 16] = a[t * 32 + k].__x;
    if (t < 8) right[k / 16][t][k % 16] = b[t * 32 + k].__x;
  }
  PTX("fence.proxy.async;");
  __syncthreads();
  c += (t / 32 * 16 + t % 32 / 4) * 8 + t % 4 * 2;
  asm volatile(
      "wgmma.fence.sync.aligned; wgmma.mma_async.sync.aligned.m64n8k32.f32.e4m3.e4m3 {%0, %1, %2, "
      "%3}, %4, %5, 1, 1, 1;"
      "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[64]), "+f"(c[65])
      : "l"(describe(left, 64)), "l"(describe(right, 8))
      : "memory");
#endif
}

double cut(double value, int exponent) {
  return std::ldexp(std::trunc(std::ldexp(value, -exponent)), exponent);
}

template <class T>
float addBlock(const T* a, const T* b, float c, int length, int bits, int keptBits) {
  int largest = std::ilogb(c);
  for (int k = 0; k < length; ++k)
    largest = std::max(largest, std::ilogb(float(a[k])) + std::ilogb(float(b[k])));
  double sum = cut(c, largest - bits);
  for (int k = 0; k < length; ++k) sum += cut(double(float(a[k])) * float(b[k]), largest - bits);
  return sum == 0 ? 0 : cut(sum, std::ilogb(sum) - keptBits);
}

template <class T>
void compare(void (*kernel)(const T*, const T*, float*), int m, int n, int k, int length, int bits,
             int keptBits) {
  std::mt19937 random(1);
  const auto draw = [&] {
    return std::ldexp(1 + random() % 1024 / 1024.0f, int(random() % 12) - 5) *
           (random() % 2 ? 1 : -1);
  };
  T *a = managed<T>(m * k), *b = managed<T>(n * k);
  float* c = managed<float>(m * n);
  for (int trial = 0; trial < 8; ++trial) {
    std::generate_n(a, m * k, [&] { return T(draw()); });
    std::generate_n(b, n * k, [&] { return T(draw()); });
    std::generate_n(c, m * n, [&] { return draw() * draw(); });
    std::vector<float> sums(c, c + m * n);
    kernel<<<1, 2 * m>>>(a, b, c);
    REQUIRE(cudaDeviceSynchronize() == cudaSuccess);
    for (int i = 0; i < m * n; ++i) {
      for (int at = 0; at < k; at += length)
        sums[i] = addBlock(a + i / n * k + at, b + i % n * k + at, sums[i], length, bits, keptBits);
      REQUIRE(c[i] == sums[i]);
    }
  }
}

int main() {
  compare(halves, 16, 16, 16, BLOCK, BITS, 23);
  if (BLOCK == 16) compare(bytes, 64, 8, 32, 32, 13, 13);
  puts("ok");
}
