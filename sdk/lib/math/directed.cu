// Directed rounding in software: take the nearest result, find the sign of its error exactly, and
// step to the neighbour if the mode asks for it.
#include "lockstep/device/software_rounding.h"
#include "pair.h"

namespace __lockstep {

// `error` has the sign of the exact result less `nearest`.
template <class T>
INLINE T redirect(T nearest, double error, Rounding mode) {
  bool negative = bitCast<Bits<T>>(nearest) < 0;
  bool upward = mode == kRoundPosInf || (mode == kRoundZero && negative);
  if (mode == kRoundNearest || !(upward ? error > 0 : error < 0)) return nearest;
  return bitCast<T>(bitCast<Bits<T>>(nearest) + (upward == negative ? -1 : 1));
}

// Errors are found among significands near one, where nothing overflows or underflows.
INLINE Normalized<double> split(double x) {
  auto [significand, exponent] = normalize(abs(x));
  return {withSignOf(x, significand), exponent};
}

// The sign of x * y + z - nearest, for finite x, y and z, by Boldo and Muller's method.
INLINE double fusedError(double x, double y, double z, double nearest) {
  if (!isFinite(nearest)) return -nearest;
  auto [a, aExponent] = split(x);
  auto [b, bExponent] = split(y);
  int exponent = aExponent + bExponent;
  double c = scale(z, -exponent);
  if (abs(c) > 0x1p60) return a * b;
  if (z != 0 && abs(c) < 0x1p-200) c = withSignOf(z, 0x1p-200);

  Pair<double> product = exactProduct(a, b), low = exactSum(c, product.low);
  Pair<double> sum = exactSum(product.high, low.high);
  return ((sum.high - scale(nearest, -exponent)) + sum.low) + low.low;
}

EXPORT double __lockstep_directed_fma(double x, double y, double z, Rounding mode) noexcept {
  if (!isFiniteNonzero(x) || !isFiniteNonzero(y)) return __lockstep_directed_add(x * y, z, mode);
  if (!isFinite(z)) return z;
  double nearest = fma(x, y, z), error = fusedError(x, y, z, nearest);
  if (nearest == 0 && error == 0 && mode == kRoundMinInf) return -0.0;
  return redirect(nearest, error, mode);
}

EXPORT double __lockstep_directed_add(double x, double y, Rounding mode) noexcept {
  if (!isFinite(x) || !isFinite(y)) return x + y;
  bool cancels = (bitCast<u64>(x) ^ bitCast<u64>(y)) == 1ull << 63;
  if (cancels && mode == kRoundMinInf) return -0.0;
  Pair<double> sum = abs(x) >= abs(y) ? orderedSum(x, y) : orderedSum(y, x);
  return redirect(sum.high, sum.low, mode);
}

EXPORT double __lockstep_directed_mul(double x, double y, Rounding mode) noexcept {
  double nearest = x * y;
  if (!isFiniteNonzero(x) || !isFiniteNonzero(y)) return nearest;
  auto [a, aExponent] = split(x);
  auto [b, bExponent] = split(y);
  return redirect(nearest, fma(a, b, -scale(nearest, -aExponent - bExponent)), mode);
}

EXPORT double __lockstep_directed_div(double x, double y, Rounding mode) noexcept {
  double nearest = x / y;
  if (!isFiniteNonzero(x) || !isFiniteNonzero(y)) return nearest;
  auto [a, aExponent] = split(x);
  auto [b, bExponent] = split(y);
  return redirect(nearest, fma(-scale(nearest, bExponent - aExponent), b, a) * b, mode);
}

EXPORT double __lockstep_directed_sqrt(double x, Rounding mode) noexcept {
  double nearest = sqrt(x), factor = x < 1 ? 0x1p200 : 1, root = nearest * factor;
  return redirect(nearest, fma(-root, root, x * factor * factor), mode);
}

EXPORT float __lockstep_directed_narrow(double x, Rounding mode) noexcept {
  float nearest = x;
  return redirect(nearest, x - nearest, mode);
}

EXPORT float __lockstep_nearest_divf(float x, float y) noexcept { return x / y; }
EXPORT float __lockstep_nearest_sqrtf(float x) noexcept { return sqrt(x); }

}  // namespace __lockstep
