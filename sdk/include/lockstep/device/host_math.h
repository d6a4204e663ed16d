// The host forms of the maths functions that CUDA adds to C. They work in long double, which leaves
// a double result within an ulp.
#pragma once

#include <features.h>
#include <math.h>

namespace __lockstep {
namespace host {

using Wide = long double;

inline Wide rsqrt(Wide x) { return 1 / sqrtl(x); }
inline Wide rcbrt(Wide x) { return 1 / cbrtl(x); }
inline Wide normcdf(Wide x) { return erfcl(-x * M_SQRT1_2l) / 2; }

inline Wide sinpi(Wide x) {
  Wide turn = remainderl(x, 2);
  if (turn == rintl(turn)) return copysignl(0, x);
  return sinl(M_PIl * (fabsl(turn) > 0.5L ? copysignl(1, turn) - turn : turn));
}
inline Wide cospi(Wide x) { return sinl(M_PIl * (0.5L - fabsl(remainderl(x, 2)))); }

inline Wide erfcx(Wide x) {
  if (x < -30) return HUGE_VALL;
  if (!(x > 30)) return expl(x * x) * erfcl(x);
  Wide fraction = x;  // Laplace's continued fraction.
  for (int k = 16; k > 0; --k) fraction = x + k / (2 * fraction);
  return M_2_SQRTPIl / 2 / fraction;
}

// For |y| below a half.
inline Wide centralErfinv(Wide y) {
  Wide x = y;
  for (int step = 0; step < 6; ++step) x -= (erfl(x) - y) * expl(x * x) / M_2_SQRTPIl;
  return copysignl(x, y);
}

// Newton's method on log(erfc(x)), which is concave, converges from any start above the root.
inline Wide erfcinv(Wide y) {
  if (fabsl(1 - y) < 0.5L) return centralErfinv(1 - y);
  if (y > 1) return -erfcinv(2 - y);
  if (y == 0) return HUGE_VALL;
  Wide x = sqrtl(fabsl(logl(y)));
  for (int step = 0; step < 8; ++step) x += logl(erfcl(x) / y) * erfcx(x) / M_2_SQRTPIl;
  return x;
}
inline Wide erfinv(Wide y) {
  return fabsl(y) < 0.5L ? centralErfinv(y) : copysignl(erfcinv(1 - fabsl(y)), y);
}
inline Wide normcdfinv(Wide p) { return 0 - M_SQRT2l * erfcinv(2 * p); }

}  // namespace host
}  // namespace __lockstep

#define __LOCKSTEP_HOST_MATH(name)                                            \
  inline double name(double x) noexcept { return __lockstep::host::name(x); } \
  inline float name##f(float x) noexcept { return __lockstep::host::name(x); }
#if !__GLIBC_PREREQ(2, 42)
__LOCKSTEP_HOST_MATH(rsqrt)
#endif
#if !__GLIBC_PREREQ(2, 41)
__LOCKSTEP_HOST_MATH(sinpi)
__LOCKSTEP_HOST_MATH(cospi)
#endif
__LOCKSTEP_HOST_MATH(rcbrt)
__LOCKSTEP_HOST_MATH(erfcx)
__LOCKSTEP_HOST_MATH(erfinv)
__LOCKSTEP_HOST_MATH(erfcinv)
__LOCKSTEP_HOST_MATH(normcdf)
__LOCKSTEP_HOST_MATH(normcdfinv)
#undef __LOCKSTEP_HOST_MATH

inline void sincospi(double x, double* sine, double* cosine) noexcept {
  *sine = sinpi(x);
  *cosine = cospi(x);
}
inline void sincospif(float x, float* sine, float* cosine) noexcept {
  *sine = sinpif(x);
  *cosine = cospif(x);
}
