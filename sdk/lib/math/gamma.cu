// The gamma function. libclc's is the exponential of a rounded logarithm, which loses many bits.
#include "exp_log.h"

namespace __lockstep {

constexpr double kStirlingStart = 8;

// log(gamma(x)) from kStirlingStart up.
INLINE Pair<double> stirling(double x) {
  constexpr Pair<double> kHalfLogTwoPi{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
  double reciprocal = 1 / x;
  return extendedLog(x) * (x - 0.5) +
         exactSum(-x, reciprocal * stirlingTail(reciprocal * reciprocal)) + kHalfLogTwoPi;
}

// Steps from gamma(1 + z), where z is x less the nearest integer.
INLINE double smallGamma(double x) {
  double nearest = rint(x), z = x - nearest, reciprocal = fma(z, reciprocalGamma(z), 1);
  Pair<double> product{1};
  if (nearest >= 1) {
    for (double i = 1; i < nearest; ++i) product = product * (z + i);
    return rounded(product) / reciprocal;
  }
  for (double i = nearest; i <= 0; ++i) product = product * (z + i);
  return 1 / rounded(product * reciprocal);
}

EXPORT double __lockstep_tgamma(double x) noexcept {
  if (x == 0) return 1 / x;
  if (x != x || (x < 0 && x == trunc(x))) return kNan;
  if (abs(x) < kStirlingStart) return smallGamma(x);
  Pair<double> logarithm = stirling(clamp(abs(x), 0, 250));
  if (x > 0) return scaledExp(1.0, logarithm);
  return scaledExp(-kPi<double>.high / (x * __lockstep_sinpi(x)), -logarithm);
}

EXPORT float __lockstep_tgammaf(float x) noexcept { return __lockstep_tgamma(x); }
EXPORT float __lockstep_lgammaf(float x) noexcept { return __lockstep_lgamma(x); }

}  // namespace __lockstep
