// The complementary error function, the normal distribution, and their inverses.
#include "exp_log.h"

namespace __lockstep {

// erfcx(a) for a >= 0, by Shepherd and Laframboise's change of variable. Each quotient is corrected
// by its residual.
template <class T>
INLINE T positiveErfcx(T a) {
  T reciprocal = 1 / (a + 3), q = (a - 3) * reciprocal;
  q = fma(reciprocal, fma(-q, a, fma(q + 1, -3, a)), q);
  T tail = (1 + q) * erfcxTail(q);
  reciprocal = T(0.5) / (a + T(0.5));
  T result = fma(tail, reciprocal, reciprocal);
  result = fma((tail - result) + fma(-2 * result, a, 1), reciprocal, result);
  return a == kInfinity ? 0 : result;
}

template <class T>
INLINE T erfcx(T x) {
  T positive = positiveErfcx(abs(x));
  return x < 0 ? scaledExp(T(2), exactProduct(x, x)) - positive : positive;
}

template <class T>
INLINE T erfc(T x) {
  T tail = scaledExp(positiveErfcx(abs(x)), exactProduct(-x, x));
  return x < 0 ? 2 - tail : tail;
}

template <class T>
INLINE T normcdf(T x) {
  T factor = T(0.5) * positiveErfcx(abs(x) * T(kRootHalf));
  T tail = scaledExp(factor, exactProduct(T(-0.5) * x, x));
  return x > 0 ? 1 - tail : tail;
}

// erfinvRatio covers |erf(x)| up to this.
constexpr double kCentral = 0.93;

INLINE double centralErfinv(double y) {
  return y * erfinvRatio(-__lockstep_log(fma(-y, y, 1)) - 1);
}

// erfcinv(y) for y below 1 - kCentral, by Newton's method on log(erfc(x)).
static __device__ double tailErfcinv(double y) {
  if (!(y > 0)) return y == 0 ? kInfinity : kNan;
  Pair<double> target = extendedLog(y);
  double x = sqrt(-target.high - 0.5 * __lockstep_log(-kPi<double>.high * target.high));
#pragma nounroll
  for (int step = 0; step < 4; ++step) {
    double scaled = positiveErfcx(x);
    double residual = __lockstep_log(scaled) - (exactProduct(x, x) + target).high;
    x = fma(residual, scaled * 0.886226925452758, x);  // The root of pi, halved.
  }
  return x;
}

INLINE double erfinv(double y) {
  return abs(y) <= kCentral ? centralErfinv(y) : withSignOf(y, tailErfcinv(1 - abs(y)));
}

INLINE double erfcinv(double y) {
  Pair<double> erf = exactSum(1.0, -y);
  if (!(abs(erf.high) <= kCentral)) return y < 1 ? tailErfcinv(y) : -tailErfcinv(2 - y);
  double x = centralErfinv(erf.high);
  return fma(erf.low, 0.886226925452758 * __lockstep_expf(x * x), x);
}

EXPORT_BOTH(T, erfc, (T x), erfc(x))
EXPORT_BOTH(T, erfcx, (T x), erfcx(x))
EXPORT_BOTH(T, normcdf, (T x), normcdf(x))
EXPORT_BOTH(T, erfinv, (T y), erfinv(y))
EXPORT_BOTH(T, erfcinv, (T y), erfcinv(y))
EXPORT_BOTH(T, normcdfinv, (T p), 0 - 2 * kRootHalf * erfcinv(2.0 * p))

}  // namespace __lockstep
