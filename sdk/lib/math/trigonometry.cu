// Single-precision sine, cosine and tangent. The double forms come from libclc.
#include "pair.h"
#include "polynomials.h"

namespace __lockstep {

// quadrant * pi / 2 + remainder
struct Angle {
  int quadrant;
  float remainder;
};

// Payne and Hanek's reduction: only 96 bits of 2 / pi, chosen by x's exponent, affect the angle.
INLINE Angle reduceLarge(float x) {
  // 2 / pi, after eight zero bits.
  constexpr u64 k0 = 0x00a2f9836e4e4415, k1 = 0x29fc2757d1f534dd, k2 = 0xc0db6295993c4390,
                k3 = 0x41fe5163abdebbc5;
  u32 bits = bitCast<u32>(abs(x));
  u64 position = (bits >> 23) - (127 + 17), significand = (bits & 0x7fffff) | 0x800000;
  bool later = position >= 64;
  u64 high = __builtin_elementwise_fshl(later ? k1 : k0, later ? k2 : k1, position);
  u64 low = __builtin_elementwise_fshl(later ? k2 : k1, later ? k3 : k2, position) >> 32;
  u64 turns = significand * high + (significand * low >> 32);
  if (x < 0) turns = -turns;
  float remainder = double(i64(turns << 2)) * (kPi<double>.high * 0x1p-65);
  return {int((turns + (1ull << 61)) >> 62), isFinite(x) ? remainder : kNan};
}

INLINE Angle reduce(float x) {
  if (__builtin_expect(abs(x) >= 0x1p17f, false)) return reduceLarge(x);
  float rounded = fma(x, 0x1.45f306p-1f, kRounder<float>), k = rounded - kRounder<float>;
  // Three pieces of pi / 2. All are positive, which keeps the sign of a zero.
  float r = fma(-k, 0x1.921fb0p+0f, x);
  r = fma(-k, 0x1.5110b4p-22f, r);
  return {integerInRounded(rounded), fma(-k, 0x1.846988p-48f, r)};
}

INLINE float smallSin(float r) {
  float square = r * r;
  return withSignOf(r, fma(r * square, sinTail(square), r));
}

INLINE float smallCos(float r) { return fma(r * r, cosTail(r * r), 1); }

// The sine of the angle plus some quarter turns.
INLINE float sine(Angle angle, int quarters) {
  int quadrant = angle.quadrant + quarters;
  float even = smallSin(angle.remainder), odd = smallCos(angle.remainder);
  float magnitude = quadrant & 1 ? odd : even;
  return quadrant & 2 ? -magnitude : magnitude;
}

EXPORT float __lockstep_sinf(float x) noexcept { return sine(reduce(x), 0); }
EXPORT float __lockstep_cosf(float x) noexcept { return sine(reduce(x), 1); }

EXPORT void __lockstep_sincosf(float x, float* sin, float* cos) noexcept {
  Angle angle = reduce(x);
  *sin = sine(angle, 0);
  *cos = sine(angle, 1);
}

EXPORT float __lockstep_tanf(float x) noexcept {
  Angle angle = reduce(x);
  return sine(angle, 0) / sine(angle, 1);
}

#define EXPORT_TOGETHER(T, both, first, second)                 \
  EXPORT void __lockstep_##both(T x, T* sin, T* cos) noexcept { \
    *sin = __lockstep_##first(x);                               \
    *cos = __lockstep_##second(x);                              \
  }
EXPORT_TOGETHER(double, sincos, sin, cos)
EXPORT_TOGETHER(double, sincospi, sinpi, cospi)
EXPORT_TOGETHER(float, sincospif, sinpif, cospif)

}  // namespace __lockstep
