// RUN: lockstep run %s --target gfx942 --engine interpreter | grep -x '0 wrong of 7168'
// RUN: lockstep run %s --target gfx942 --engine jit | grep -x '0 wrong of 7168'
// RUN: lockstep check %s --target gfx942 | grep -x '0 wrong of 7168'
// RUN: lockstep run %s --target gfx1201 --engine interpreter | grep -x '0 wrong of 768'
// RUN: lockstep run %s --target gfx1201 --engine jit | grep -x '0 wrong of 768'
// RUN: lockstep check %s --target gfx1201 | grep -x '0 wrong of 768'

// Small integers, whose sums are exact, laid out as the CDNA3 and RDNA4 manuals say.
#include <hip/hip_runtime.h>

#include <cstdio>

template <class T, int N>
using Vector = T __attribute__((ext_vector_type(N)));

__device__ int left(int block, int row, int k) { return (row * 5 + k * 3 + block) % 7 - 3; }
__device__ int right(int block, int column, int k) { return (column * 3 + k + block * 2) % 5 - 2; }

// A lane has `Run` factors and `Sums` sums, of which `height` lie one below the other.
template <class Factor, class Sum, int Run, int Sums, class Product>
__device__ void test(int* counts, int size, int depth, int height, Product product) {
  const int lane = threadIdx.x, groups = warpSize / size, blocks = groups * Run / depth;
  Vector<Factor, Run> a, b;
  for (int item = 0; item < Run; ++item) {
    const int block = lane / size % blocks, k = lane / size / blocks * Run + item;
    a[item] = left(block, lane % size, k);
    b[item] = right(block, lane % size, k);
  }
  Vector<Sum, Sums> c;
  for (int item = 0; item < Sums; ++item) c[item] = item + lane;
  const Vector<Sum, Sums> d = product(a, b, c);
  for (int item = 0; item < Sums; ++item) {
    const int line = (item / height * groups + lane / size) * height + item % height;
    int expected = item + lane;
    for (int k = 0; k < depth; ++k)
      expected += left(line / size, line % size, k) * right(line / size, lane % size, k);
    atomicAdd(&counts[0], d[item] != static_cast<Sum>(expected) ? 1 : 0);
    atomicAdd(&counts[1], 1);
  }
}

#define PRODUCT(name, ...) \
  [](auto a, auto b, auto c) { return __builtin_amdgcn_##name(__VA_ARGS__); }
#define MFMA(name, x, y) PRODUCT(mfma_##name, x, y, c, 0, 0, 0)
#define AS(type, value) __builtin_bit_cast(type, value)

__global__ void multiply(int* counts) {
  if (threadIdx.x >= warpSize) return;
#if defined(__gfx942__)
  test<_Float16, float, 4, 4>(counts, 16, 16, 4, MFMA(f32_16x16x16f16, a, b));
  test<_Float16, float, 4, 16>(counts, 32, 8, 4, MFMA(f32_32x32x8f16, a, b));
  test<_Float16, float, 4, 32>(counts, 32, 4, 4, MFMA(f32_32x32x4f16, a, b));
  test<_Float16, float, 4, 4>(counts, 4, 4, 4, MFMA(f32_4x4x4f16, a, b));
  test<float, float, 1, 4>(counts, 16, 4, 4, MFMA(f32_16x16x4f32, a[0], b[0]));
  test<float, float, 1, 16>(counts, 16, 1, 4, MFMA(f32_16x16x1f32, a[0], b[0]));
  test<float, float, 2, 16>(counts, 32, 4, 4, MFMA(f32_32x32x4_xf32, a, b));
  test<double, double, 1, 4>(counts, 16, 4, 1, MFMA(f64_16x16x4f64, a[0], b[0]));
  test<signed char, int, 8, 16>(counts, 32, 16, 4, MFMA(i32_32x32x16_i8, AS(long, a), AS(long, b)));
#elif defined(__gfx1201__)
  using Words = Vector<int, 2>;
  test<_Float16, float, 8, 8>(counts, 16, 16, 8, PRODUCT(wmma_f32_16x16x16_f16_w32_gfx12, a, b, c));
  test<_Float16, _Float16, 8, 8>(counts, 16, 16, 8,
                                 PRODUCT(wmma_f16_16x16x16_f16_w32_gfx12, a, b, c));
  test<signed char, int, 8, 8>(
      counts, 16, 16, 8,
      PRODUCT(wmma_i32_16x16x16_iu8_w32_gfx12, true, AS(Words, a), true, AS(Words, b), c, false));
#endif
}

int main() {
  int* counts = nullptr;
  hipMallocManaged(&counts, 2 * sizeof(int));
  counts[0] = counts[1] = 0;
  multiply<<<1, 64>>>(counts);
  hipDeviceSynchronize();
  printf("%d wrong of %d\n", counts[0], counts[1]);
}
