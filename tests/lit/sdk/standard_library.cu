// The standard headers work in kernels, and CUDA's own maths functions work on the host.
//
// RUN: lockstep run --target sm_80 --use_fast_math -std=c++20 %s
// RUN: lockstep run --target gfx1100 -O0 -std=c++14 %s
#include <cuComplex.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <complex>
#include <limits>
#include <type_traits>

#include "Inputs/expect.h"

using namespace std;

__host__ __device__ bool near(double got, double want) {
  return fabs(got - want) <= 1e-5 * fabs(want);
}

__device__ void overloads() {
  static_assert(
      is_same<decltype(sin(1.0f)), float>::value && is_same<decltype(sin(1)), double>::value, "");
  static_assert(
      is_same<decltype(rsqrt(1.0f)), float>::value && is_same<decltype(rsqrt(1)), double>::value,
      "");
  EXPECT(near(std::sin(hide(1.0f)), 0.841470985) && near(std::erf(hide(1.0f)), 0.842700793));
  EXPECT(near(std::pow(hide(2.0f), 10), 1024) && near(std::cbrt(hide(27)), 3) &&
         near(expf(hide(1.0f)), M_E));
  EXPECT(std::abs(hide(-2.5f)) == 2.5f && std::abs(hide(-3l)) == 3 &&
         std::fmod(hide(7.5f), 2.0f) == 1.5f);
  EXPECT(std::isnan(hide(NAN)) && isinf(hide(-INFINITY)) && !isfinite(hide(HUGE_VAL)) &&
         signbit(hide(-0.0f)));
}

__device__ void exactFunctions() {
  int exponent, quotient;
  float whole, sine, cosine;
  EXPECT(std::frexp(hide(0x3p-149f), &exponent) == 0.75f && exponent == -147);
  EXPECT(std::ldexp(hide(1.5f), hide(-149)) == 0x2p-149f && ilogb(hide(0x1p-1074)) == -1074);
  EXPECT(std::modf(hide(-2.25f), &whole) == -0.25f && whole == -2);
  EXPECT(remquo(hide(-29.0), 3.0, &quotient) == 1 && quotient % 8 == -2);
  EXPECT(nextafterf(hide(0.0f), -1) == -0x1p-149f && std::nextafter(hide(1.0), 0.0) == 1 - 0x1p-53);
  EXPECT(lroundf(hide(-2.5f)) == -3 && std::lrint(hide(2.5f)) == 2 &&
         llround(hide(1e15 + 0.5)) == 1000000000000001);
  sincosf(hide(-0.0f), &sine, &cosine);
  EXPECT(signbit(sine) && cosine == 1);
  sincospif(hide(0.5f), &sine, &cosine);
  EXPECT(sine == 1 && cosine == 0);
}

__device__ void containers() {
  array<int, 3> values{hide(4), 9, 2};
  EXPECT(std::max(values[0], values[1]) == 9 && std::min({values[0], values[2], 7}) == 2);
  EXPECT(hide(numeric_limits<float>::epsilon()) == 0x1p-23f);

  complex<double> z(hide(3.0), 4), w(1, hide(-2.0));
  EXPECT(z * w == complex<double>(11, -2) && z / w == complex<double>(-1, 2) && near(abs(z), 5));
  EXPECT(near(exp(complex<float>(0, hide(float(M_PI)))).real(), -1));
  EXPECT(isinf((complex<double>(hide(INFINITY), NAN) * w).real()));

  cuDoubleComplex q =
      cuCdiv(make_cuDoubleComplex(hide(3e300), 4e300), make_cuDoubleComplex(1e300, -2e300));
  EXPECT(near(cuCreal(q), -1) && near(cuCimag(q), 2));
}

__global__ void run() {
  overloads();
  exactFunctions();
  containers();
}

int main() {
  assert(near(rsqrtf(4), 0.5) && near(rcbrt(-8.0), -0.5) && sinpi(1.0) == 0 && cospi(3.0) == -1);
  assert(near(erfinv(0.1), 0.0888559905) && near(erfcinv(1e-100), 15.0655747) &&
         near(erfcx(50.0), 0.0112815363));
  assert(near(normcdf(1.0), 0.841344746) && near(normcdfinv(0.975), 1.95996398) && max(2, 3) == 3);
  run<<<1, 1>>>();
  return verdict();
}
