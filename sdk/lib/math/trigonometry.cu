// Sines and cosines. libclc's run the reduction for huge arguments on every call.
#include "pair.h"
#include "polynomials.h"

namespace __lockstep {

// quadrant * pi / 2 + remainder
template <class T>
struct Angle {
  int quadrant;
  T remainder;
};

// The fraction bits of 2 / pi, after a word of zeros.
static __device__ const u64 kTwoOverPi[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab};

// Payne and Hanek's reduction: only 192 bits of 2 / pi, chosen by x's exponent, affect the angle.
INLINE Angle<double> reduceLarge(double x) {
  if (!isFinite(x)) return {0, kNan};
  u64 bits = bitCast<u64>(abs(x)), position = (bits >> 52) - 1023 + 10;
  const u64* words = kTwoOverPi + position / 64;
  __uint128_t significand = (bits & ((1ull << 52) - 1)) | 1ull << 52, parts[3];
#pragma unroll
  for (int i = 0; i < 3; ++i) {
    parts[i] = significand * __builtin_elementwise_fshl(words[i], words[i + 1], position);
  }
  __uint128_t turns = (parts[0] << 64) + parts[1] + (parts[2] >> 64);
  if (x < 0) turns = -turns;

  // The signed fraction of a quadrant, in three pieces that a double holds exactly.
  __int128_t fraction = turns << 2;
  double high = i64(fraction >> 75), middle = i64(fraction >> 22) & ((1ll << 53) - 1);
  Pair<double> sum =
      exactSum(high, middle * 0x1p-53) + Pair<double>{(u32(fraction) & 0x3fffff) * 0x1p-75};
  return {int(turns >> 126) + (fraction < 0), rounded(sum * kPi<double>) * 0x1p-54};
}

template <class T>
INLINE Angle<T> reduce(T x) {
  if (__builtin_expect(abs(x) >= T(kIsFloat<T> ? 0x1p17 : 0x1p30), false)) {
    Angle<double> angle = reduceLarge(x);
    return {angle.quadrant, T(angle.remainder)};
  }
  T rounded = fma(x, 0x1.45f306dc9c883p-1, kRounder<T>), k = rounded - kRounder<T>;
  // Three pieces of pi / 2. All are positive, which keeps the sign of a zero.
  T r = fma(-k, kIsFloat<T> ? 0x1.921fb0p+0 : 0x1.921fb54442d18p+0, x);
  r = fma(-k, kIsFloat<T> ? 0x1.5110b4p-22 : 0x1.1a62633145c00p-54, r);
  r = fma(-k, kIsFloat<T> ? 0x1.846988p-48 : 0x1.b839a252049c0p-104, r);
  return {integerInRounded(rounded), r};
}

template <class T>
struct Point {
  T sine, cosine;
};

template <class T>
INLINE Point<T> rotate(Point<T> p, int quadrant) {
  T sine = quadrant & 1 ? p.cosine : p.sine, cosine = quadrant & 1 ? p.sine : p.cosine;
  return {quadrant & 2 ? -sine : sine, (quadrant + 1) & 2 ? -cosine : cosine};
}

template <class T>
INLINE Point<T> ofRadians(T x) {
  auto [quadrant, r] = reduce(x);
  T square = r * r, sine = withSignOf(r, fma(r * square, sinTail(square), r));
  return rotate<T>({sine, fma(square, cosTail(square), 1)}, quadrant);
}

template <class T>
INLINE Point<T> ofHalfTurns(T x) {
  T withinTurn = x - 2 * trunc(x * T(0.5)), rounded = fma(withinTurn, 2, kRounder<T>);
  auto [r, error] = kPi<T> * fma(rounded - kRounder<T>, -0.5, withinTurn);
  T square = r * r, sine = r + fma(r * square, sinTail(square), error);
  T cosine = 1 + fma(square, cosTail(square), -r * error);
  Point<T> p = rotate<T>({sine, cosine}, integerInRounded(rounded));
  return {p.sine == 0 ? withSignOf(x, 0) : p.sine, p.cosine == 0 ? 0 : p.cosine};
}

template <class T>
INLINE void store(Point<T> p, T* sine, T* cosine) {
  *sine = p.sine;
  *cosine = p.cosine;
}

EXPORT_BOTH(T, sin, (T x), ofRadians(x).sine)
EXPORT_BOTH(T, cos, (T x), ofRadians(x).cosine)
EXPORT_BOTH(void, sincos, (T x, T* sine, T* cosine), store(ofRadians(x), sine, cosine))
EXPORT_BOTH(T, sinpi, (T x), ofHalfTurns(x).sine)
EXPORT_BOTH(T, cospi, (T x), ofHalfTurns(x).cosine)
EXPORT_BOTH(void, sincospi, (T x, T* sine, T* cosine), store(ofHalfTurns(x), sine, cosine))

EXPORT float __lockstep_tanf(float x) noexcept {
  Point<float> p = ofRadians(x);
  return p.sine / p.cosine;
}

}  // namespace __lockstep
