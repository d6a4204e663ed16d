// How a whole number becomes an integer on a GPU.
#pragma once

#include <algorithm>
#include <limits>

// It saturates. NaN gives zero, or the top bit alone if either type has 64 bits.
template <class Integer>
Integer toInteger(long double whole, bool fromDouble = false) {
  using Limits = std::numeric_limits<Integer>;
  if (whole >= static_cast<long double>(Limits::max())) return Limits::max();
  if (whole == whole) return whole <= Limits::min() ? Limits::min() : Integer(whole);
  return fromDouble || sizeof(Integer) == 8 ? Integer(1ull << (8 * sizeof(Integer) - 1)) : 0;
}
