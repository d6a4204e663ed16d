// Functions whose results are exact. libclc's float forms take subnormal numbers for zero.
#include "common.h"
#include "lockstep/device/float_intrinsics.h"

namespace __lockstep {

// --use_fast_math would approximate a plain division of floats.
INLINE float nearestQuotient(float x, float y) { return __fdiv_rn(x, y); }
INLINE double nearestQuotient(double x, double y) { return x / y; }

// |x| modulo |y| by long division, with the low bits of the quotient. Each step's partial quotient
// is small enough that a fused multiply-add leaves the exact rest.
template <class T>
INLINE T divideExactly(T x, T y, u32& quotient) {
  constexpr int kStepBits = Format<T>::kFractionBits - 2;
  quotient = 0;
  if (x < y) return x;
  auto [rest, exponent] = normalize(x);
  auto [divisor, lowestExponent] = normalize(y);
  do {
    int bits = exponent - lowestExponent < kStepBits ? exponent - lowestExponent : kStepBits;
    rest *= powerOfTwo<T>(bits);
    exponent -= bits;
    T digits = trunc(nearestQuotient(rest, divisor));
    rest = fma(-digits, divisor, rest);
    bool overshot = rest < 0;
    rest += overshot ? divisor : 0;
    quotient = u32((u64(quotient) << bits) + Bits<T>(digits) - overshot);
  } while (exponent > lowestExponent);
  return scale(rest, lowestExponent);
}

template <class T>
INLINE bool hasRemainder(T x, T y) {
  return isFinite(x) && abs(y) > 0;
}

template <class T>
INLINE T fmod(T x, T y) {
  u32 quotient;
  return hasRemainder(x, y) ? withSignOf(x, divideExactly(abs(x), abs(y), quotient)) : kNan;
}

template <class T>
INLINE T remquo(T x, T y, int& lowBits) {
  lowBits = 0;
  if (!hasRemainder(x, y)) return kNan;
  u32 quotient;
  T rest = divideExactly(abs(x), abs(y), quotient), shortfall = abs(y) - rest;
  if (rest > shortfall || (rest == shortfall && quotient % 2)) {
    rest = -shortfall;
    ++quotient;
  }
  lowBits = (x < 0) == (y < 0) ? int(quotient % 8) : -int(quotient % 8);
  return withSignOf(x, 1) * rest;
}

template <class T>
INLINE T remainder(T x, T y) {
  int unused;
  return remquo(x, y, unused);
}

template <class T>
INLINE T frexp(T x, int* exponent) {
  Normalized<T> parts = normalize(abs(x), 0.5);
  *exponent = isFiniteNonzero(x) ? parts.exponent : 0;
  return isFiniteNonzero(x) ? withSignOf(x, parts.significand) : x;
}

template <class T>
INLINE T modf(T x, T* whole) {
  *whole = trunc(x);
  return withSignOf(x, abs(x) == kInfinity ? 0 : x - trunc(x));
}

template <class T>
INLINE int ilogb(T x) {
  if (isFiniteNonzero(x)) return normalize(abs(x)).exponent;
  return abs(x) == kInfinity ? __INT_MAX__ : -__INT_MAX__ - 1;
}

template <class T>
INLINE T logb(T x) {
  return isFiniteNonzero(x) ? T(ilogb(x)) : x == 0 ? -kInfinity : abs(x);
}

template <class T>
INLINE T nextafter(T x, T y) {
  if (x != x || y != y) return x + y;
  if (x == y) return y;
  if (x == 0) return withSignOf(y, bitCast<T>(Bits<T>(1)));
  return bitCast<T>(bitCast<Bits<T>>(x) + ((x < y) == (x > 0) ? 1 : -1));
}

// Saturates, and gives the lowest value for NaN, as the GPUs' conversions do.
template <class T>
INLINE i64 toInteger(T whole) {
  return abs(whole) < 0x1p63f ? i64(whole) : whole > 0 ? __LONG_LONG_MAX__ : -__LONG_LONG_MAX__ - 1;
}

EXPORT_BOTH(T, fmod, (T x, T y), fmod(x, y))
EXPORT_BOTH(T, remainder, (T x, T y), remainder(x, y))
EXPORT_BOTH(T, remquo, (T x, T y, int* quotient), remquo(x, y, *quotient))
EXPORT_BOTH(T, frexp, (T x, int* exponent), frexp(x, exponent))
EXPORT_BOTH(T, ldexp, (T x, int exponent), scale(x, exponent))
EXPORT_BOTH(T, scalbn, (T x, int exponent), scale(x, exponent))
EXPORT_BOTH(T, scalbln, (T x, long exponent), scale(x, int(clamp(exponent, -9999, 9999))))
EXPORT_BOTH(T, modf, (T x, T* whole), modf(x, whole))
EXPORT_BOTH(int, ilogb, (T x), ilogb(x))
EXPORT_BOTH(T, logb, (T x), logb(x))
EXPORT_BOTH(T, nextafter, (T x, T y), nextafter(x, y))
EXPORT_BOTH(T, fdim, (T x, T y), x <= y ? 0 : x - y)
EXPORT_BOTH(T, nan, (const char*), kNan)
EXPORT_BOTH(long, lrint, (T x), toInteger(rint(x)))
EXPORT_BOTH(long long, llrint, (T x), toInteger(rint(x)))
EXPORT_BOTH(long, lround, (T x), toInteger(__builtin_elementwise_round(x)))
EXPORT_BOTH(long long, llround, (T x), toInteger(__builtin_elementwise_round(x)))

}  // namespace __lockstep
