// The functions that MPFR lacks, built from those that it has.
#pragma once

#include <cmath>

#include "real.h"

namespace reference {

inline const Real kZero = 0.0, kOne = 1.0, kTwo = 2.0;
inline const Real kRootTwo = call(mpfr_sqrt, kTwo), kRootPi = call(mpfr_sqrt, call(mpfr_const_pi));

inline Real erfcx(double x) {
  const Real square = Real(x) * Real(x);
  if (x > 1e4) return (kOne - (kOne - Real(1.5) / square) / (kTwo * square)) / (Real(x) * kRootPi);
  return call(mpfr_erfc, Real(x)) * call(mpfr_exp, square);
}

inline Real normcdf(double x) { return call(mpfr_erfc, Real(-x) / kRootTwo) / kTwo; }

// Newton's method on log(erfc(x)), from above the root.
inline Real erfcinv(Real y) {
  if (mpfr_cmp_ui(y, 1) > 0) return kZero - erfcinv(kTwo - y);
  Real x = call(mpfr_sqrt, kZero - call(mpfr_log, y));
  if (!std::isfinite(x.to<double>())) return x;
  for (Real step = 1.0; std::fabs(step.to<double>()) > 0x1p-40 * x.to<double>(); x = x + step) {
    const Real value = call(mpfr_erfc, x);
    step = call(mpfr_log, value / y) * value * call(mpfr_exp, x * x) * kRootPi / kTwo;
  }
  return x;
}

inline Real erfinv(double y) {
  return std::fabs(y) < 1e-10 ? Real(y) * kRootPi / kTwo : erfcinv(kOne - Real(y));
}

inline Real normcdfinv(double p) { return kZero - kRootTwo * erfcinv(2 * p); }

inline Real lgamma(double x) {
  Real result;
  int sign;
  mpfr_lgamma(result, &sign, Real(x), MPFR_RNDN);
  return result;
}

inline Real besselI(int order, double x) {
  if (!(std::fabs(x) < 800)) return (order ? x : x * x) * INFINITY;
  const Real half = Real(x) / kTwo, step = half * half;
  Real term = order ? half : kOne, sum = term;
  for (int k = 1; k < 40 + std::fabs(x); ++k) {
    mpfr_mul(term, term, step, MPFR_RNDN);
    mpfr_div_si(term, term, k * (k + order), MPFR_RNDN);
    mpfr_add(sum, sum, term, MPFR_RNDN);
  }
  return sum;
}

inline Real length(double x, double y, double z = 0, double w = 0) {
  return call(mpfr_hypot, call(mpfr_hypot, Real(x), Real(y)), call(mpfr_hypot, Real(z), Real(w)));
}

// Rounded to odd, so that rounding it again does no harm.
inline Real fma(double x, double y, double z) {
  Real result;
  const bool isInexact = mpfr_fma(result, Real(x), Real(y), Real(z), MPFR_RNDZ) != 0;
  if (isInexact && mpfr_min_prec(result) < mpfr_get_prec(result))
    (mpfr_sgn(mpfr_ptr(result)) > 0 ? mpfr_nextabove : mpfr_nextbelow)(result);
  return result;
}

// The three lowest bits of the quotient that remainder takes, with its sign.
inline double quotientBits(double x, double y) {
  Real rest;
  long quotient = 0;
  mpfr_remquo(rest, &quotient, Real(x), Real(y), MPFR_RNDN);
  return mpfr_nan_p(mpfr_ptr(rest)) ? 0 : quotient % 8;
}

inline double exponentOf(double x) {
  const Real real = x;
  return mpfr_regular_p(mpfr_srcptr(real)) ? mpfr_get_exp(mpfr_srcptr(real)) : 0;
}

}  // namespace reference
