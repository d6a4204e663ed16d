// The exponential and the logarithm in extra precision, on which several functions build. Nothing
// here branches or reads a table, so the lanes of a wave stay together.
#pragma once

#include "pair.h"
#include "polynomials.h"

namespace __lockstep {

// Beyond this every exponential has overflowed or vanished, and within it scaleUp works.
template <class T>
constexpr T kExpLimit = kIsFloat<T> ? 170 : 1400;

// x * 2^k, where `rounded` is k + kRounder. Two factors reach the subnormals and infinity.
template <class T>
INLINE T scaleUp(T x, T rounded) {
  int k = integerInRounded(rounded);
  return x * powerOfTwo<T>(k >> 1) * powerOfTwo<T>(k - (k >> 1));
}

// exp(r) - 1 for |r| <= log(2) / 2.
template <class T>
INLINE T smallExpm1(T r) {
  return fma(r * r, expTail(r), r);
}

// x = k log(2) + remainder, where `rounded` is k + kRounder.
template <class T>
struct ExpArgument {
  T rounded, remainder;
};

template <class T>
INLINE ExpArgument<T> reduceExp(T x) {
  x = clamp(x, -kExpLimit<T>, kExpLimit<T>);
  T rounded = fma(x, 1.4426950408889634, kRounder<T>), k = rounded - kRounder<T>;
  return {rounded, fma(-k, kLn2<T>.low, fma(-k, kLn2<T>.high, x))};
}

template <class T>
INLINE T exp(T x) {
  auto [rounded, r] = reduceExp(x);
  return scaleUp(1 + smallExpm1(r), rounded);
}

// factor * exp(x), where exp(x) alone may be out of range.
template <class T>
INLINE T scaledExp(T factor, Pair<T> x) {
  auto [rounded, r] = reduceExp(x.high);
  r += abs(x.high) < kExpLimit<T> ? x.low : 0;
  return scaleUp(fma(factor, smallExpm1(r), factor), rounded);
}

constexpr double kRootHalf = 0.7071067811865476;

// log(x) for positive finite x, with about 12 extra bits. It is 2 atanh((m - 1) / (m + 1)).
template <class T>
INLINE Pair<T> extendedLog(T x) {
  constexpr Pair<T> kThird = constant<T>(0x1.5555555555555p-2, 0x1.5555555555555p-56);
  auto [m, exponent] = normalize(x, kRootHalf);
  Pair<T> s = Pair<T>{m - 1} / orderedSum(T(1), m), square = s * s;
  Pair<T> series = orderedSum(kThird.high, fma(square.high, atanhTail(square.high), kThird.low));
  Pair<T> half = s + square * s * series;
  return kLn2<T> * T(exponent) + Pair<T>{2 * half.high, 2 * half.low};
}

}  // namespace __lockstep
