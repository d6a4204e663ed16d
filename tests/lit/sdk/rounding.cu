// The intrinsics with a rounding mode give the bits that the host's arithmetic gives in that mode.
//
// RUN: lockstep run --target sm_80 %s
// RUN: lockstep run --target gfx1100 %s
#include <cfenv>
#include <cstdio>

#include "Inputs/samples.h"

constexpr int kSpecials = kSpecialValues * kSpecialValues, kCount = kSpecials + 1200;
constexpr int kHostModes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};

template <class T>
struct Case {
  T x, y, z;
  long long integer;
  T results[4];
};

template <class T, class Function>
__global__ void apply(Function function, Case<T>* cases) {
  function(cases[blockIdx.x * blockDim.x + threadIdx.x]);
}

// Special values, any bits, values near one, and sums that cancel or reach the subnormals.
template <class T>
static Case<T> makeCase(Random& random, int i) {
  long long integer = static_cast<long long>(random.bits()) >> random.bits() % 64;
  if (i < kSpecials)
    return {specialValue<T>(i), specialValue<T>(i / kSpecialValues),
            specialValue<T>(i * 7 + i / 20), i};
  if (i % 4 == 0)
    return {random.anyValue<T>(), random.anyValue<T>(), random.anyValue<T>(), integer};
  T x = random.between(-2, 2), y = random.between(-2, 2), z = random.between(-2, 2);
  if (i % 4 == 1) return {x, y, z, integer};
  if (i % 4 == 2) return {x, y, -x * y, integer};
  T tiny = std::numeric_limits<T>::min();
  return {x * tiny, y / T(1 << random.bits() % 30), z * tiny / T(1 << random.bits() % 30), integer};
}

template <class T, class Function, class Reference>
static bool check(const char* name, Function function, Reference reference) {
  Case<T>* cases;
  cudaMallocManaged(&cases, kCount * sizeof *cases);
  Random random;
  for (int i = 0; i < kCount; ++i) cases[i] = makeCase<T>(random, i);
  apply<<<kCount / 64, 64>>>(function, cases);
  if (cudaDeviceSynchronize() != cudaSuccess) return false;
  for (int i = 0; i < 4 * kCount; ++i) {
    Case<T>& c = cases[i / 4];
    fesetround(kHostModes[i % 4]);
    volatile T want = reference(c);
    fesetround(FE_TONEAREST);
    if (ulpsApart<T>(c.results[i % 4], want) == 0) continue;
    printf("%s in mode %d of %a, %a, %a, %lld: got %a, want %a\n", name, i % 4, c.x, c.y, c.z,
           c.integer, c.results[i % 4], want);
    return false;
  }
  return true;
}

#define CHECK(T, name, arguments, reference) \
  passed &= check<T>(                        \
      #name,                                 \
      [] __device__(Case<T> & c) {           \
        c.results[0] = name##_rn arguments;  \
        c.results[1] = name##_rz arguments;  \
        c.results[2] = name##_ru arguments;  \
        c.results[3] = name##_rd arguments;  \
      },                                     \
      [](volatile Case<T>& c) -> T { return reference; })

int main() {
  bool passed = true;
  CHECK(float, __fsub, (c.x, c.y), c.x - c.y);
  CHECK(float, __fmul, (c.x, c.y), c.x* c.y);
  CHECK(float, __fdiv, (c.x, c.y), c.x / c.y);
  CHECK(float, __fsqrt, (c.x), sqrtf(c.x));
  CHECK(float, __fmaf, (c.x, c.y, c.z), fmaf(c.x, c.y, c.z));
  CHECK(float, __int2float, (int(c.integer)), int(c.integer));
  CHECK(float, __ll2float, (c.integer), c.integer);
  CHECK(double, __dadd, (c.x, c.y), c.x + c.y);
  CHECK(double, __dmul, (c.x, c.y), c.x* c.y);
  CHECK(double, __ddiv, (c.x, c.y), c.x / c.y);
  CHECK(double, __dsqrt, (c.x), sqrt(c.x));
  CHECK(double, __fma, (c.x, c.y, c.z), fma(c.x, c.y, c.z));
  CHECK(double, __ull2double, (c.integer), (long double)(unsigned long long)c.integer);
  CHECK(double, __double2float, (c.x), float(c.x));
  return !passed;
}
