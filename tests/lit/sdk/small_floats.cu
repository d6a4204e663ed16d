// half and bfloat16 round correctly, on the device and on the host. The reference rounds in double
// with the C library.
//
// RUN: %everywhere %s
// RUN: lockstep run --target sm_61 %s
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include "Inputs/expect.h"
#include "Inputs/samples.h"

constexpr int kCount = 1024, kResults = 10;

#define FORMAT(Name, T, Pair, name, digits, maxExponent)                            \
  struct Name {                                                                     \
    using One = T;                                                                  \
    using Two = Pair;                                                               \
    static constexpr int kDigits = digits, kMaxExponent = maxExponent;              \
    static __host__ __device__ T up(float x) { return __float2##name##_ru(x); }     \
    static __host__ __device__ T down(float x) { return __float2##name##_rd(x); }   \
    static __host__ __device__ T toZero(float x) { return __float2##name##_rz(x); } \
  };
FORMAT(Half, __half, __half2, half, 11, 15)
FORMAT(Bfloat, __nv_bfloat16, __nv_bfloat162, bfloat16, 8, 127)

struct Case {
  float x, y, z, results[kResults];
};

template <class F>
__host__ __device__ void compute(Case& c) {
  typename F::One x = c.x, y = c.y, z = c.z;
  typename F::Two fused = __hfma2({x, y}, {y, z}, typename F::Two{z, x});
  typename F::One results[kResults] = {x,
                                       F::up(c.x),
                                       F::down(c.x),
                                       F::toZero(c.x),
                                       x - y,
                                       x * y,
                                       x / y,
                                       fused.x,
                                       fused.y,
                                       (typename F::Two{x, y} + typename F::Two{y, z}).y};
  for (int i = 0; i < kResults; ++i) c.results[i] = results[i];
}

template <class F>
__global__ void computeAll(Case* cases) {
  compute<F>(cases[blockIdx.x * blockDim.x + threadIdx.x]);
}

template <class F>
static double reference(long double x, long double (*round)(long double) = rintl) {
  if (x == 0 || !std::isfinite(x)) return x;
  long double ulp = ldexpl(1, max(ilogbl(x), 1 - F::kMaxExponent) - F::kDigits + 1);
  double y = round(x / ulp) * ulp, largest = ldexp(2 - ldexp(2, -F::kDigits), F::kMaxExponent);
  bool away = round == rintl || round(copysignl(0.5L, x)) != 0;
  return fabs(y) <= largest ? y : copysign(away ? INFINITY : largest, y);
}

template <class F>
static bool isCorrect(const Case& c) {
  long double x = reference<F>(c.x), y = reference<F>(c.y), z = reference<F>(c.z);
  double want[kResults] = {double(x),
                           reference<F>(c.x, ceill),
                           reference<F>(c.x, floorl),
                           reference<F>(c.x, truncl),
                           reference<F>(x - y),
                           reference<F>(x * y),
                           reference<F>(x / y),
                           reference<F>(x * y + z),
                           reference<F>(y * z + x),
                           reference<F>(y + z)};
  for (int i = 0; i < kResults; ++i) {
    if (ulpsApart<double>(c.results[i], want[i]) == 0) continue;
    printf("result %d of %a, %a, %a: got %a, want %a\n", i, c.x, c.y, c.z, c.results[i], want[i]);
    return false;
  }
  return true;
}

// Two digits more than the format has make many ties.
template <class F>
static bool roundsCorrectly() {
  Case* cases;
  cudaMallocManaged(&cases, kCount * sizeof(Case));
  Random random;
  auto value = [&]() -> float {
    if (random.bits() % 8 == 0) return specialValue<float>(random.bits() % kSpecialValues);
    return ldexp(rint(random.between(-4, 4) * (1 << F::kDigits)), int(random.bits() % 40) - 35);
  };
  for (int i = 0; i < kCount; ++i) cases[i] = {value(), value(), value()};
  computeAll<F><<<kCount / 128, 128>>>(cases);
  bool correct = cudaDeviceSynchronize() == cudaSuccess;
  for (int i = 0; i < kCount && correct; ++i) {
    correct = isCorrect<F>(cases[i]);
    compute<F>(cases[i]);
    correct &= isCorrect<F>(cases[i]);
  }
  return correct;
}

__global__ void others() {
  __shared__ half2 halves;
  __shared__ nv_bfloat16 bfloats[2];
  half nan = hide(CUDART_NAN_FP16), two = hide(2.0f);
  EXPECT(__hmax(nan, two) == two && __hisnan(__hmin_nan(nan, two)) && __hltu(nan, two) &&
         !__hne(nan, two));
  EXPECT(__half_as_ushort(__hmin(hide(CUDART_ZERO_FP16), CUDART_NEG_ZERO_FP16)) == 0x8000);
  EXPECT(__hgt2_mask(half2(two, nan), __float2half2_rn(1)) == 0xffff &&
         __hisinf(-two / half(0)) == -1);
  EXPECT(__hadd_sat(two, two) == half(1) && __hfma_relu(two, -two, two) == half(0));
  EXPECT(__half2int_rn(hide(half(2.5f))) == 2 && __half2short_rz(hide(CUDART_INF_FP16)) == 32767);
  EXPECT(float(__ull2bfloat16_rn(hide((0x101ull << 55) + 1))) == 0x1.02p63f);
  EXPECT(float(__double2half(hide(0x1.0020000000001p0))) == 0x1.004p0f);
  EXPECT(float(hsqrt(two)) == 0x1.6ap0f && __low2float(h2exp2(__half2half2(two))) == 4);
  EXPECT(__shfl_xor_sync(~0u, half(threadIdx.x), 1) == half(threadIdx.x ^ 1));

  if (threadIdx.x == 0) halves = half2(0, 0), bfloats[0] = bfloats[1] = 0;
  __syncthreads();
  atomicAdd(&halves, half2(1, two));
  atomicAdd(&bfloats[threadIdx.x % 2], nv_bfloat16(1));
  __syncthreads();
  EXPECT(halves == half2(32, 64) && float(bfloats[1]) == 16);
}

int main() {
  others<<<1, 32>>>();
  return !roundsCorrectly<Half>() || !roundsCorrectly<Bfloat>() || verdict();
}
