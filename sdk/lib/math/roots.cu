// Reciprocal roots and the lengths of vectors.
#include "lockstep/device/target.h"
#include "pair.h"

namespace __lockstep {

// The hardware's instruction meets CUDA's bound, and is what nvcc emits.
EXPORT float __lockstep_rsqrtf(float x) noexcept { return reciprocalRoot(x); }
EXPORT double __lockstep_rsqrt(double x) noexcept { return 1 / sqrt(x); }

// One Newton step from the rounded reciprocal.
EXPORT double __lockstep_rcbrt(double x) noexcept {
  double y = 1 / __lockstep_cbrt(x);
  if (!isFiniteNonzero(x)) return y;
  Pair<double> nearOne = exactProduct(x, y) * y * y;
  return fma(y * (1.0 / 3), (1 - nearOne.high) - nearOne.low, y);
}
EXPORT float __lockstep_rcbrtf(float x) noexcept { return 1 / __lockstep_cbrt(x); }

enum Length { kPlain, kReciprocal };

// Squares of floats cannot overflow a double.
INLINE float length(Length kind, int count, const float* values) {
  double sum = 0;
  bool infinite = false;
  for (int i = 0; i < count; ++i) {
    sum = fma(double(values[i]), values[i], sum);
    infinite |= abs(values[i]) == kInfinity;
  }
  double root = infinite ? kInfinity : sqrt(sum);
  return kind == kPlain ? root : 1 / root;
}

INLINE double length(Length kind, int count, const double* values) {
  double largest = 0;
  for (int i = 0; i < count; ++i) largest = __builtin_fmax(largest, abs(values[i]));
  if (largest == kInfinity) return kind == kPlain ? kInfinity : 0;

  double factor = largest > 0x1p300 ? 0x1p-700 : largest < 0x1p-300 ? 0x1p700 : 1;
  Pair<double> sum{0};
  for (int i = 0; i < count; ++i) sum = sum + exactProduct(values[i] * factor, values[i] * factor);
  if (sum.high == 0) return kind == kPlain ? 0 : kInfinity;

  double high = sqrt(sum.high);
  Pair<double> root{high, (fma(-high, high, sum.high) + sum.low) / (2 * high)};
  return kind == kPlain ? rounded(root) / factor : rounded(Pair<double>{1} / root) * factor;
}

template <class T, class... Rest>
INLINE T lengthOf(Length kind, T first, Rest... rest) {
  const T values[] = {first, rest...};
  return length(kind, 1 + sizeof...(rest), values);
}

EXPORT_BOTH(T, hypot, (T x, T y), lengthOf(kPlain, x, y))
EXPORT_BOTH(T, rhypot, (T x, T y), lengthOf(kReciprocal, x, y))
EXPORT_BOTH(T, norm3d, (T x, T y, T z), lengthOf(kPlain, x, y, z))
EXPORT_BOTH(T, rnorm3d, (T x, T y, T z), lengthOf(kReciprocal, x, y, z))
EXPORT_BOTH(T, norm4d, (T x, T y, T z, T w), lengthOf(kPlain, x, y, z, w))
EXPORT_BOTH(T, rnorm4d, (T x, T y, T z, T w), lengthOf(kReciprocal, x, y, z, w))
EXPORT_BOTH(T, norm, (int count, const T* values), length(kPlain, count, values))
EXPORT_BOTH(T, rnorm, (int count, const T* values), length(kReciprocal, count, values))

}  // namespace __lockstep
