// IEEE 754 arithmetic in integers, so that results depend on neither the host nor its mode.
#pragma once

#include <cstdint>

#include "ir/operation.h"

namespace lockstep::ir {

/// A number of any format, or an unrounded result: ±significand * 2^exponent. An inexact result
/// has more bits than any format needs, and its lowest bit set.
struct SoftFloat {
  enum class Kind : uint8_t { Finite, Infinite, Nan };

  Kind kind = Kind::Finite;
  bool negative = false;
  int exponent = 0;
  unsigned __int128 significand = 0;

  /// `format` may be an integer's.
  static SoftFloat decode(uint64_t bits, Number format);

  /// Rounds to `format`. A NaN becomes `nan`, and an integer saturates.
  uint64_t encode(Number format, Rounding rounding, uint64_t nan) const;

  bool isNan() const { return kind == Kind::Nan; }
  bool isInfinite() const { return kind == Kind::Infinite; }
  bool isZero() const { return kind == Kind::Finite && significand == 0; }
};

/// The operands are exact. `rounding` only decides the sign of a zero sum.
SoftFloat add(SoftFloat a, SoftFloat b, Rounding rounding);
/// The product of two decoded numbers is exact.
SoftFloat multiply(const SoftFloat& a, const SoftFloat& b);
SoftFloat divide(SoftFloat a, SoftFloat b);
SoftFloat squareRoot(SoftFloat a);
SoftFloat roundToWhole(SoftFloat a, Rounding rounding);

}  // namespace lockstep::ir
