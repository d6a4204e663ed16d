// Floating-point basics, written once for float and double.
#pragma once

#include "../library.h"
#include "lockstep/device/math_library.h"

// Exports both precisions of a function template: (result, name, parameters, call), in terms of T.
#define EXPORT_FOR(Type, name, R, parameters, ...)                         \
  namespace name##_scope {                                                 \
    using T = Type;                                                        \
    EXPORT R __lockstep_##name parameters noexcept { return __VA_ARGS__; } \
  }
#define EXPORT_BOTH(R, name, parameters, ...)            \
  EXPORT_FOR(float, name##f, R, parameters, __VA_ARGS__) \
  EXPORT_FOR(double, name, R, parameters, __VA_ARGS__)

namespace __lockstep {

template <class T>
struct Format;
template <>
struct Format<float> {
  using Bits = int;
  static constexpr int kFractionBits = 23, kBias = 127;
  static constexpr float kSmallestNormal = 0x1p-126f;
};
template <>
struct Format<double> {
  using Bits = i64;
  static constexpr int kFractionBits = 52, kBias = 1023;
  static constexpr double kSmallestNormal = 0x1p-1022;
};

template <class T>
using Bits = typename Format<T>::Bits;
template <class T>
constexpr bool kIsFloat = sizeof(T) == 4;

constexpr float kInfinity = __builtin_inff();
constexpr float kNan = __builtin_nanf("");

template <class T>
INLINE T fma(T x, typename Identity<T>::type y, typename Identity<T>::type z) {
  return __builtin_elementwise_fma(x, y, z);
}
template <class T>
INLINE T abs(T x) {
  return __builtin_elementwise_abs(x);
}
template <class T>
INLINE T sqrt(T x) {
  return __builtin_elementwise_sqrt(x);
}
template <class T>
INLINE T rint(T x) {
  return __builtin_elementwise_roundeven(x);
}
template <class T>
INLINE T trunc(T x) {
  return __builtin_elementwise_trunc(x);
}
template <class T>
INLINE T withSignOf(T sign, typename Identity<T>::type magnitude) {
  return __builtin_elementwise_copysign(magnitude, sign);
}
template <class T>
INLINE bool isFinite(T x) {
  return abs(x) < kInfinity;
}
// One integer comparison, where LLVM would make a dozen instructions of two float ones.
template <class T>
INLINE bool isFinitePositive(T x) {
  using Unsigned = __make_unsigned(Bits<T>);
  return bitCast<Unsigned>(x) - 1 < bitCast<Unsigned>(T(kInfinity)) - 1;
}
template <class T>
INLINE bool isFiniteNonzero(T x) {
  return isFinitePositive(abs(x));
}
template <class T>
INLINE bool isOddInteger(T x) {
  return abs(x - 2 * trunc(x * T(0.5))) == 1;
}

// A NaN passes through.
template <class T>
INLINE T clamp(T x, typename Identity<T>::type low, typename Identity<T>::type high) {
  x = x < low ? low : x;
  return x > high ? high : x;
}

template <class T>
INLINE T polynomial(T, T constant) {
  return constant;
}
template <class T, class... Rest>
INLINE T polynomial(T x, T constant, Rest... rest) {
  return fma(polynomial(x, rest...), x, constant);
}

// For exponents of normal numbers.
template <class T>
INLINE T powerOfTwo(int exponent) {
  return bitCast<T>(Bits<T>(exponent + Format<T>::kBias) << Format<T>::kFractionBits);
}

// Adding this leaves a small number's nearest integer in the low bits, with no conversion.
template <class T>
static constexpr T kRounder = T(3ll << (Format<T>::kFractionBits - 1));
template <class T>
INLINE int integerInRounded(T rounded) {
  return int(u32(bitCast<Bits<T>>(rounded)) - u32(bitCast<Bits<T>>(+kRounder<T>)));
}

template <class T>
struct Normalized {
  T significand;
  int exponent;
};

// Splits a positive finite x so that the significand is in [lowest, 2 * lowest).
template <class T>
INLINE Normalized<T> normalize(T x, typename Identity<T>::type lowest = 1) {
  constexpr int kShift = Format<T>::kFractionBits;
  constexpr int kSubnormalShift = kIsFloat<T> ? kShift + Format<T>::kBias - 1 : kShift;
  bool subnormal = x < Format<T>::kSmallestNormal;
  // A subnormal float is converted from its bits, which also works where arithmetic flushes it.
  T raised = kIsFloat<T> ? T(bitCast<Bits<T>>(x)) : x * powerOfTwo<T>(kShift);
  Bits<T> bits = bitCast<Bits<T>>(subnormal ? raised : x);
  Bits<T> exponent = (bits - bitCast<Bits<T>>(lowest)) >> kShift;
  return {bitCast<T>(bits - (exponent << kShift)),
          int(exponent) - (subnormal ? kSubnormalShift : 0)};
}

// x * 2^exponent, rounded once.
template <class T>
INLINE T scale(T x, int exponent) {
  constexpr int kBias = Format<T>::kBias, kDown = kBias - Format<T>::kFractionBits - 2;
  // A downward step stops short of the subnormals, unless the result is zero anyway.
#pragma unroll
  for (int i = 0; i < 2; ++i) {
    int step = exponent > kBias ? kBias : exponent < 1 - kBias ? -kDown : 0;
    x *= powerOfTwo<T>(step);
    exponent -= step;
  }
  return x * powerOfTwo<T>(clamp(exponent, 1 - kBias, kBias));
}

}  // namespace __lockstep
