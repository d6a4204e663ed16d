// Numbers of twice the precision, held as the unevaluated sum of two.
#pragma once

#include "common.h"

namespace __lockstep {

template <class T>
struct Pair {
  T high, low = 0;
};

template <class T>
constexpr Pair<T> constant(double high, double low) {
  return {T(high), T(high - T(high) + low)};
}

// clang-format off
template <class T> static constexpr Pair<T> kPi = constant<T>(0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53);
template <class T> static constexpr Pair<T> kLn2 = constant<T>(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56);
// clang-format on

// Exact when |large| >= |small|, or large is zero.
template <class T>
INLINE Pair<T> orderedSum(T large, T small) {
  T high = large + small;
  return {high, small - (high - large)};
}

template <class T>
INLINE Pair<T> exactSum(T x, T y) {
  T high = x + y, fromY = high - x;
  return {high, (x - (high - fromY)) + (y - fromY)};
}

template <class T>
INLINE Pair<T> exactProduct(T x, T y) {
  T high = x * y;
  return {high, fma(x, y, -high)};
}

template <class T>
INLINE Pair<T> operator-(Pair<T> x) {
  return {-x.high, -x.low};
}

template <class T>
INLINE Pair<T> operator+(Pair<T> x, Pair<T> y) {
  Pair<T> sum = exactSum(x.high, y.high);
  return orderedSum(sum.high, sum.low + (x.low + y.low));
}

template <class T>
INLINE Pair<T> operator-(Pair<T> x, Pair<T> y) {
  return x + -y;
}

template <class T>
INLINE Pair<T> operator*(Pair<T> x, T y) {
  Pair<T> product = exactProduct(x.high, y);
  return {product.high, fma(x.low, y, product.low)};
}

template <class T>
INLINE Pair<T> operator*(Pair<T> x, Pair<T> y) {
  Pair<T> product = x * y.high;
  return {product.high, fma(x.high, y.low, product.low)};
}

template <class T>
INLINE Pair<T> operator/(Pair<T> x, Pair<T> y) {
  T reciprocal = 1 / y.high, high = x.high * reciprocal;
  return {high, (fma(-high, y.low, fma(-high, y.high, x.high)) + x.low) * reciprocal};
}

template <class T>
INLINE T rounded(Pair<T> x) {
  return x.high + x.low;
}

}  // namespace __lockstep
