// Host versions of operations that several tables need, written bit by bit where that is plainest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace lockstep::amdgpu {

inline bool bitOf(uint64_t value, unsigned index) { return (value >> index & 1) != 0; }

/// The word whose bit i is `bit(i)`.
template <class Bit>
uint64_t fromBits(unsigned size, Bit bit) {
  uint64_t value = 0;
  for (unsigned index = 0; index < size; ++index) value |= uint64_t{bit(index) ? 1U : 0U} << index;
  return value;
}

inline uint64_t reverseBits(uint64_t value, unsigned size) {
  return fromBits(size, [&](unsigned index) { return bitOf(value, size - 1 - index); });
}

/// How many bits precede the first that equals `wanted`, or -1.
inline int findBit(uint64_t value, unsigned size, bool wanted, bool fromTop) {
  for (unsigned count = 0; count < size; ++count) {
    if (bitOf(value, fromTop ? size - 1 - count : count) == wanted) return static_cast<int>(count);
  }
  return -1;
}

inline uint64_t extract(uint64_t value, unsigned size, unsigned offset, unsigned width,
                        bool isSigned) {
  return fromBits(size, [&](unsigned index) {
    const unsigned end = std::min(offset + width, size);
    if (offset + index < end) return bitOf(value, offset + index);
    return isSigned && width != 0 && bitOf(value, end - 1);
  });
}

/// Toward zero, with a NaN as 0. A long double holds every 64-bit integer.
template <class T>
T saturate(long double value) {
  using Limits = std::numeric_limits<T>;
  return std::isnan(value)
             ? 0
             : static_cast<T>(std::clamp<long double>(value, Limits::min(), Limits::max()));
}

template <class T>
T median(T a, T b, T c) {
  T sorted[] = {a, b, c};
  std::ranges::sort(sorted);
  return sorted[1];
}

/// A number wins over a NaN, and -0 is less than +0.
inline double least(double a, double b) {
  return std::isnan(b) || a < b || (a == b && std::signbit(a)) ? a : b;
}
inline double greatest(double a, double b) { return -least(-a, -b); }

inline float flush(float value) {
  return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0F, value) : value;
}

}  // namespace lockstep::amdgpu
