// Logarithms and the inverse hyperbolic functions.
#include "exp_log.h"

namespace __lockstep {

// log(1 + f) - f, for 1 + f between the roots of a half and two.
INLINE float logRemainder(float f) { return f * f * logTail(f); }
INLINE double logRemainder(double f) {
  double s = f / (2 + f), square = s * s, halfSquare = 0.5 * f * f;
  return fma(s, fma(2 * square, fma(square, atanhTail(square), 1.0 / 3), halfSquare), -halfSquare);
}

// log(x) = exponent * log(2) + head + tail
template <class T>
struct LogParts {
  T exponent, head, tail;
};

template <class T>
INLINE LogParts<T> logParts(T x) {
  auto [m, exponent] = normalize(x, kRootHalf);
  return {T(exponent), m - 1, logRemainder(m - 1)};
}

template <class T>
INLINE T orSpecialLog(T x, T ordinary) {
  T special = x == 0 ? -kInfinity : x < 0 ? kNan : x;
  return isFinitePositive(x) ? ordinary : special;
}

// log(x) + extra, where extra is below an ulp of one.
template <class T>
INLINE T logPlus(T x, T extra) {
  auto [exponent, head, tail] = logParts(x);
  return orSpecialLog(x,
                      fma(exponent, kLn2<T>.high, head + fma(exponent, kLn2<T>.low, tail + extra)));
}

template <class T>
INLINE T log2(T x) {
  constexpr Pair<T> kLog2E = constant<T>(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56);
  auto [exponent, head, tail] = logParts(x);
  return orSpecialLog(x,
                      exponent + fma(head, kLog2E.high, fma(head, kLog2E.low, tail * kLog2E.high)));
}

template <class T>
INLINE T log10(T x) {
  constexpr Pair<T> kLog10E = constant<T>(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57);
  return orSpecialLog(x, rounded(extendedLog(abs(x)) * kLog10E));
}

template <class T>
INLINE T log1p(T x) {
  Pair<T> sum = exactSum(T(1), x);
  return withSignOf(x, logPlus(sum.high, sum.low / sum.high));
}

// Above this, x and the root of x^2 + 1 are the same number.
constexpr float kHuge = 0x1p28f;

template <class T>
INLINE T asinh(T x) {
  T a = abs(x), square = a * a;
  T logarithm = log1p(a > kHuge ? a : a + square / (1 + sqrt(1 + square)));
  return withSignOf(x, a > kHuge ? logPlus(a, T(0)) + kLn2<T>.high : logarithm);
}

template <class T>
INLINE T acosh(T x) {
  if (x > kHuge) return logPlus(x, T(0)) + kLn2<T>.high;
  T excess = x - 1;
  return x < 1 ? kNan : log1p(excess + sqrt(fma(excess, excess, 2 * excess)));
}

template <class T>
INLINE T atanh(T x) {
  T a = abs(x), ratio = a < T(0.5) ? fma(2 * a, a / (1 - a), 2 * a) : 2 * a / (1 - a);
  return a > 1 ? kNan : withSignOf(x, T(0.5) * log1p(ratio));
}

// Adding negative zero changes nothing, so the compiler drops it.
EXPORT_BOTH(T, log, (T x), logPlus(x, T(-0.0)))
EXPORT_BOTH(T, log2, (T x), log2(x))
EXPORT_BOTH(T, log10, (T x), log10(x))
EXPORT_BOTH(T, log1p, (T x), log1p(x))
EXPORT_BOTH(T, asinh, (T x), asinh(x))
EXPORT_BOTH(T, acosh, (T x), acosh(x))
EXPORT_BOTH(T, atanh, (T x), atanh(x))

}  // namespace __lockstep
