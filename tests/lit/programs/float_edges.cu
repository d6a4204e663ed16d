// RUN: lockstep run %s --engine interpreter | grep -x ok
// RUN: lockstep run %s --engine jit-only | grep -x ok
// RUN: lockstep run %s --target gfx1100 | grep -x ok

// Bit-exact floating point where GPUs and CPUs tend to differ: float-to-int saturation (as PTX cvt
// defines it), NaN in min/max and comparisons, directed rounding, ties, signed zeros and denormals.
#include <cmath>
#include <cstdint>
#include <cstdio>

// F and D hide a constant from the compiler. CASE(expression, expected value).
// clang-format off
#define CASES \
  CASE(__float2int_rz(F(3e9f)), INT32_MAX) CASE(__float2int_rz(F(-INFINITY)), INT32_MIN) \
  CASE(__float2int_rz(F(0x1p31f)), INT32_MAX) CASE(__float2int_rz(F(NAN)), 0) \
  CASE(__float2uint_rz(F(-5.f)), 0) CASE(__float2uint_rz(F(5e9f)), UINT32_MAX) \
  CASE(__float2uint_rz(F(3e9f)), 3000000000) CASE(__double2int_rz(D(-1e30)), INT32_MIN) \
  CASE(__float2ll_rz(F(1e19f)), INT64_MAX) CASE(__double2ull_rz(D(-1.5)), 0) \
  CASE(__double2ull_rz(D(0x1.8p63)), 3ull << 62) CASE(int(F(-2.9f)), -2) \
  CASE(__float2int_rn(F(2.5f)), 2) CASE(__float2int_rn(F(-3.5f)), -4) \
  CASE(__float2int_ru(F(0x1p-149f)), 1) CASE(__float2int_rd(F(-0.1f)), -1) \
  CASE(float(I(16777217)), 0x1p24) CASE(__int2float_ru(I(16777217)), 16777218) \
  CASE(__int2float_rd(I(-16777217)), -16777218) CASE(__uint2float_rz(I(-1)), 0x1.fffffep31) \
  CASE(__ull2float_rn(I(1) + (1ull << 63) + (1ull << 39)), 0x1.000002p63) \
  CASE(__ll2double_rz(I(0) + INT64_MAX), 0x1.fffffffffffffp62) \
  CASE(__double2float_rz(D(1e300)), 0x1.fffffep127) CASE(float(D(1e300)), INFINITY) \
  CASE(__double2float_ru(D(1e-300)), 0x1p-149) CASE(float(D(0x1.000001p0)), 1) \
  CASE(fminf(F(NAN), F(2.f)), 2) CASE(fminf(F(2.f), F(NAN)), 2) CASE(fmaxf(F(NAN), F(-2.f)), -2) \
  CASE(fmax(D(-2.), D(NAN)), -2) CASE(fmaxf(F(NAN), F(NAN)), NAN) \
  CASE(F(NAN) < F(1.f), 0) CASE(!(F(NAN) >= F(1.f)), 1) CASE(F(NAN) != F(NAN), 1) \
  CASE(F(NAN) < F(1.f) ? F(NAN) : F(1.f), 1) CASE(F(1.f) < F(NAN) ? F(1.f) : F(NAN), NAN) \
  CASE(__saturatef(F(NAN)), 0) CASE(__saturatef(F(7.f)), 1) CASE(F(INFINITY) * F(0.f), NAN) \
  CASE(F(-0.f) + F(0.f), 0) CASE(F(-0.f) * F(3.f), -0.) CASE(F(1.f) / F(-0.f), -INFINITY) \
  CASE(sqrtf(F(-0.f)), -0.) CASE(sqrtf(F(-1.f)), NAN) CASE(copysignf(F(2.f), F(-0.f)), -2) \
  CASE(rintf(F(-0.5f)), -0.) CASE(roundf(F(2.5f)), 3) CASE(roundf(F(0x1.fffffep-2f)), 0) \
  CASE(ceilf(F(-0.5f)), -0.) CASE(floor(D(-0x1p-1074)), -1) CASE(fmodf(F(-7.5f), F(2.f)), -1.5) \
  CASE(__fadd_rn(F(1.f), F(0x1p-24f)), 1) CASE(__fadd_ru(F(1.f), F(0x1p-100f)), 0x1.000002p0) \
  CASE(__fadd_rz(F(1.f), F(-0x1p-100f)), 0x1.fffffep-1) CASE(__fsub_rd(F(1.f), F(1.f)), -0.) \
  CASE(__fmul_rz(F(0x1p127f), F(2.f)), 0x1.fffffep127) \
  CASE(__fmul_ru(F(0x1.000002p0f), F(0x1.000002p0f)), 0x1.000006p0) \
  CASE(__fmul_rd(F(-0x1p-100f), F(0x1p-100f)), -0x1p-149) \
  CASE(__fmaf_rd(F(0x1p-30f), F(-0x1p-30f), F(1.f)), 0x1.fffffep-1) \
  CASE(__fdiv_rd(F(1.f), F(3.f)), 0x1.555554p-2) CASE(F(1.f) / F(3.f), 0x1.555556p-2) \
  CASE(__fsqrt_ru(F(2.f)), 0x1.6a09e8p0) CASE(sqrtf(F(2.f)), 0x1.6a09e6p0) \
  CASE(__dadd_ru(D(1.), D(0x1p-200)), 0x1.0000000000001p0) \
  CASE(__dmul_rd(D(-0x1.0000000000001p0), D(0x1.0000000000001p0)), -0x1.0000000000003p0) \
  CASE(__ddiv_ru(D(1.), D(3.)), 0x1.5555555555556p-2) CASE(D(1.) / D(3.), 0x1.5555555555555p-2) \
  CASE(fmaf(F(0x1.000002p0f), F(0x1.fffffcp-1f), F(-1.f)), -0x1p-46) \
  CASE(__fadd_rn(__fmul_rn(F(0x1.000002p0f), F(0x1.fffffcp-1f)), F(-1.f)), 0) \
  CASE(F(0x1p-126f) * F(0.5f), 0x1p-127) CASE(F(0x1p-149f) + F(0x1p-148f), 0x3p-149) \
  CASE(F(0x3p-149f) * F(0.5f), 0x1p-148) CASE(F(0x1p-140f) / F(0x1p-149f), 512) \
  CASE(F(1.f) / F(0x1p127f), 0x1p-127) CASE(sqrtf(F(0x1p-148f)), 0x1p-74) \
  CASE(F(0x1p-149f) > F(0.f), 1) CASE(D(0x1p-1022) * D(0x1p-52), 0x1p-1074)
// clang-format on

constexpr int LANES = 32, MAX_CASES = 128;

__global__ void run(const int* zeros, double* out) {
  int zero = zeros[threadIdx.x];
  auto I = [=](int x) { return x ^ zero; };
  auto F = [=](float x) { return __int_as_float(__float_as_int(x) ^ zero); };
  auto D = [=](double x) { return __longlong_as_double(__double_as_longlong(x) ^ zero); };
  out += threadIdx.x * MAX_CASES;
#define CASE(expression, want) *out++ = (expression);
  CASES
#undef CASE
}

bool same(const char* what, double got, double want) {
  if (std::isnan(want) ? std::isnan(got) : got == want && std::signbit(got) == std::signbit(want))
    return true;
  return printf("%s: got %a, want %a\n", what, got, want), false;
}

int main() {
  int* zeros;
  double *out, results[LANES][MAX_CASES];
  cudaMalloc(&zeros, LANES * sizeof(int));
  cudaMalloc(&out, sizeof results);
  cudaMemset(zeros, 0, LANES * sizeof(int));
  cudaMemset(out, 0x55, sizeof results);
  run<<<1, LANES>>>(zeros, out);
  cudaMemcpy(results, out, sizeof results, cudaMemcpyDeviceToHost);
  for (const double* got : results) {
#define CASE(expression, want) \
  if (!same(#expression, *got++, double(want))) return 1;
    CASES
  }
  puts("ok");
}
