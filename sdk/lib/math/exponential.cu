// Exponentials, powers and the hyperbolic functions.
#include "exp_log.h"

namespace __lockstep {

template <class T>
INLINE T exp2(T x) {
  x = clamp(x, -kExpLimit<T>, kExpLimit<T>);
  T rounded = x + kRounder<T>, fraction = x - (rounded - kRounder<T>);
  T r = fma(fraction, kLn2<T>.high, fraction * kLn2<T>.low);
  return scaleUp(1 + smallExpm1(r), rounded);
}

template <class T>
INLINE T exp10(T x) {
  constexpr Pair<T> kLn10 = constant<T>(0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53);
  return scaledExp(T(1), kLn10 * x);
}

// exp(x) - 1, before its last rounding, for |x| below 40.
template <class T>
INLINE Pair<T> extendedExpm1(T x) {
  T rounded = reduceExp(x).rounded, k = rounded - kRounder<T>;
  Pair<T> r = orderedSum(fma(-k, kLn2<T>.high, x), -k * kLn2<T>.low);
  Pair<T> small =
      orderedSum(r.high, fma(r.high * r.high, expTail(r.high), fma(r.low, r.high, r.low)));
  T power = powerOfTwo<T>(integerInRounded(rounded));
  return exactSum(power, T(-1)) + Pair<T>{small.high * power, small.low * power};
}

template <class T>
INLINE T expm1(T x) {
  if (x > 39) return exp(x);
  return withSignOf(x, extendedExpm1(x < -39 ? -39 : x).high);
}

template <class T>
INLINE T sinh(T x) {
  if (abs(x) > 20) return scaledExp(withSignOf(x, 0.5), Pair<T>{abs(x)});
  Pair<T> e = extendedExpm1(abs(x));
  return withSignOf(x, (e + e / (e + Pair<T>{1})).high * T(0.5));
}

template <class T>
INLINE T cosh(T x) {
  if (abs(x) > 20) return scaledExp(T(0.5), Pair<T>{abs(x)});
  Pair<T> e = extendedExpm1(abs(x)) + Pair<T>{1};
  return (e + Pair<T>{1} / e).high * T(0.5);
}

INLINE double tanh(double x) {
  Pair<double> e = extendedExpm1(2 * clamp(abs(x), 0, 19.5));
  return withSignOf(x, rounded(e / (e + Pair<double>{2})));
}

INLINE float tanh(float x) {
  float a = abs(x), square = x * x;
  auto [rounded, r] = reduceExp(2 * clamp(a, 0, 10));
  float power = powerOfTwo<float>(integerInRounded(rounded));
  // A polynomial near zero, else 1 - 2 / (exp(2a) + 1). Sharing the division avoids a branch.
  bool small = a < 0.62f;
  float top = a * square * tanhTail(square), bottom = fma(smallExpm1(r), power, power + 1);
  return withSignOf(x, (small ? a : 1) + (small ? top : -2) / (small ? 1 : bottom));
}

// The cases that C lists, in which pow is no product.
template <class T>
INLINE T specialPow(T x, T y, T sign) {
  if (x == 1 || y == 0) return 1;
  if (x != x || y != y) return x + y;
  if (isFiniteNonzero(x) && isFinite(y)) return kNan;
  if (x == -1) return 1;
  return (abs(x) > 1) == (y > 0) ? sign * kInfinity : sign * 0;
}

template <class T>
INLINE T pow(T x, T y) {
  T sign = isOddInteger(y) ? withSignOf(x, 1) : 1;
  bool ordinary = isFiniteNonzero(x) && isFinite(y) && (x > 0 || y == trunc(y));
  if (__builtin_expect(!ordinary, false)) return specialPow(x, y, sign);
  return scaledExp(sign, extendedLog(abs(x)) * y);
}

EXPORT_BOTH(T, exp, (T x), exp(x))
EXPORT_BOTH(T, exp2, (T x), exp2(x))
EXPORT_BOTH(T, exp10, (T x), exp10(x))
EXPORT_BOTH(T, expm1, (T x), expm1(x))
EXPORT_BOTH(T, sinh, (T x), sinh(x))
EXPORT_BOTH(T, cosh, (T x), cosh(x))
EXPORT_BOTH(T, tanh, (T x), tanh(x))
EXPORT_BOTH(T, pow, (T x, T y), pow(x, y))

// A float cannot hold every int.
EXPORT_BOTH(T, powi, (T x, int exponent),
            T(exponent) == double(exponent) ? pow(x, T(exponent)) : __lockstep_pow(x, exponent))

}  // namespace __lockstep
