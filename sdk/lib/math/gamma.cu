// The gamma function and its logarithm. libclc's gamma is the exponential of a rounded logarithm,
// which loses many bits, and its logarithm is out of CUDA's bound for negative arguments.
#include "exp_log.h"

namespace __lockstep {

EXPORT double __lockstep_lgamma_of_magnitude(double x) noexcept;

constexpr double kStirlingStart = 8;

// log(gamma(x)) from kStirlingStart up.
INLINE Pair<double> stirling(double x) {
  constexpr Pair<double> kHalfLogTwoPi{0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
  double reciprocal = 1 / x;
  return extendedLog(x) * (x - 0.5) +
         exactSum(-x, reciprocal * stirlingTail(reciprocal * reciprocal)) + kHalfLogTwoPi;
}

// These two step from gamma(1 + z), where z is x less the nearest integer. For x below a half:
INLINE Pair<double> reciprocalOfLowGamma(double x) {
  double nearest = rint(x), z = x - nearest;
  Pair<double> product = Pair<double>{1} + exactProduct(z, reciprocalGamma(z));
  for (double i = nearest; i <= 0; ++i) product = product * (z + i);
  return product;
}

INLINE double smallGamma(double x) {
  double nearest = rint(x), z = x - nearest;
  if (nearest < 1) return 1 / rounded(reciprocalOfLowGamma(x));
  Pair<double> product{1};
  for (double i = 1; i < nearest; ++i) product = product * (z + i);
  return rounded(product) / fma(z, reciprocalGamma(z), 1);
}

INLINE Pair<double> logOfMagnitude(Pair<double> x) {
  return extendedLog(abs(x.high)) + Pair<double>{x.low / x.high};
}

EXPORT double __lockstep_tgamma(double x) noexcept {
  if (x == 0) return 1 / x;
  if (x != x || (x < 0 && x == trunc(x))) return kNan;
  if (abs(x) < kStirlingStart) return smallGamma(x);
  Pair<double> logarithm = stirling(clamp(abs(x), 0, 250));
  if (x > 0) return scaledExp(1.0, logarithm);
  return scaledExp(-kPi<double>.high / (x * __lockstep_sinpi(x)), -logarithm);
}

EXPORT double __lockstep_lgamma(double x) noexcept {
  // Next to zero, gamma is 1 / x.
  if (!(x < -0x1p-70)) return __lockstep_lgamma_of_magnitude(x);
  if (x == trunc(x)) return kInfinity;
  if (x > -kStirlingStart) return -rounded(logOfMagnitude(reciprocalOfLowGamma(x)));
  return rounded(logOfMagnitude(kPi<double> / exactProduct(x, __lockstep_sinpi(x))) - stirling(-x));
}

EXPORT float __lockstep_tgammaf(float x) noexcept { return __lockstep_tgamma(x); }
EXPORT float __lockstep_lgammaf(float x) noexcept { return __lockstep_lgamma(x); }

}  // namespace __lockstep
