#include "ir/soft_float.h"

#include <algorithm>
#include <bit>

#include "support/bits.h"

namespace lockstep::ir {
namespace {

using Wide = unsigned __int128;
using Kind = SoftFloat::Kind;

constexpr SoftFloat kNan{.kind = Kind::Nan};

struct Layout {
  int exponentBits;
  int fractionBits;

  uint64_t sign() const { return uint64_t{1} << (exponentBits + fractionBits); }
  uint64_t infinity() const { return lowBits(exponentBits) << fractionBits; }
  /// That of a denormal's lowest bit.
  int leastExponent() const { return 2 - (1 << (exponentBits - 1)) - fractionBits; }
};

Layout layoutOf(Number format) {
  switch (format) {
    case Number::F16:
      return {5, 10};
    case Number::BF16:
      return {8, 7};
    case Number::F32:
      return {8, 23};
    default:
      return {11, 52};
  }
}

bool isSigned(Number format) { return format == Number::S32 || format == Number::S64; }

int widthOf(Wide value) {
  const auto high = static_cast<uint64_t>(value >> 64);
  return high != 0 ? 128 - std::countl_zero(high)
                   : 64 - std::countl_zero(static_cast<uint64_t>(value));
}

void widenTo(SoftFloat& number, int width) {
  const int shift = width - widthOf(number.significand);
  number.significand <<= shift;
  number.exponent -= shift;
}

/// Sets the lowest bit if any bit that is shifted out was set.
Wide shiftRightSticky(Wide value, int shift) {
  if (shift >= 128) return value != 0 ? 1 : 0;
  const Wide kept = value >> shift;
  return kept | (kept << shift != value ? 1 : 0);
}

bool roundsAwayFromZero(Rounding rounding, bool negative) {
  return rounding == (negative ? Rounding::Down : Rounding::Up);
}

/// The magnitude in units of 2^exponent, rounded.
Wide inUnitsOf(const SoftFloat& number, int exponent, Rounding rounding) {
  const int shift = exponent - number.exponent;
  if (shift <= 0) return number.significand << -shift;
  const Wide quarters =
      shift == 1 ? number.significand << 1 : shiftRightSticky(number.significand, shift - 2);
  const Wide whole = quarters >> 2;
  const auto rest = static_cast<unsigned>(quarters & 3);
  const bool up = rounding == Rounding::NearestEven
                      ? rest > 2 || (rest == 2 && (whole & 1) != 0)
                      : rest != 0 && roundsAwayFromZero(rounding, number.negative);
  return whole + (up ? 1 : 0);
}

uint64_t encodeMagnitude(const SoftFloat& number, Layout layout, Rounding rounding) {
  if (number.isInfinite()) return layout.infinity();
  if (number.isZero()) return 0;
  const int exponent =
      std::max(number.exponent + widthOf(number.significand) - 1 - layout.fractionBits,
               layout.leastExponent());
  // The leading bit, and any carry from rounding, add to the exponent field.
  const Wide bits = (static_cast<Wide>(exponent - layout.leastExponent()) << layout.fractionBits) +
                    inUnitsOf(number, exponent, rounding);
  if (bits < layout.infinity()) return static_cast<uint64_t>(bits);
  const bool overflows =
      rounding == Rounding::NearestEven || roundsAwayFromZero(rounding, number.negative);
  return overflows ? layout.infinity() : layout.infinity() - 1;
}

uint64_t encodeInteger(const SoftFloat& number, Number format, Rounding rounding) {
  if (number.isNan() || number.isZero()) return 0;
  const unsigned width = bitWidth(typeOf(format));
  uint64_t limit = number.negative ? 0 : lowBits(width);
  if (isSigned(format)) limit = lowBits(width - 1) + (number.negative ? 1 : 0);
  const bool huge = number.isInfinite() || number.exponent + widthOf(number.significand) > 64;
  const uint64_t magnitude =
      huge ? limit : static_cast<uint64_t>(std::min<Wide>(inUnitsOf(number, 0, rounding), limit));
  return (number.negative ? -magnitude : magnitude) & lowBits(width);
}

}  // namespace

SoftFloat SoftFloat::decode(uint64_t bits, Number format) {
  if (!isFloat(format)) {
    const unsigned width = bitWidth(typeOf(format));
    const bool negative = isSigned(format) && signExtend(bits, width) < 0;
    return {.negative = negative, .significand = (negative ? -bits : bits) & lowBits(width)};
  }
  const Layout layout = layoutOf(format);
  const bool negative = (bits & layout.sign()) != 0;
  const uint64_t magnitude = bits & (layout.sign() - 1);
  if (magnitude > layout.infinity()) return kNan;
  if (magnitude == layout.infinity()) return {.kind = Kind::Infinite, .negative = negative};
  const uint64_t steps = std::max<uint64_t>(magnitude >> layout.fractionBits, 1) - 1;
  return {.negative = negative,
          .exponent = layout.leastExponent() + static_cast<int>(steps),
          .significand = magnitude - (steps << layout.fractionBits)};
}

uint64_t SoftFloat::encode(Number format, Rounding rounding, uint64_t nan) const {
  if (!isFloat(format)) return encodeInteger(*this, format, rounding);
  if (isNan()) return nan;
  const Layout layout = layoutOf(format);
  return (negative ? layout.sign() : 0) | encodeMagnitude(*this, layout, rounding);
}

SoftFloat add(SoftFloat a, SoftFloat b, Rounding rounding) {
  const bool opposed = a.negative != b.negative;
  const SoftFloat cancelled{.negative = rounding == Rounding::Down};
  if (a.isNan() || b.isNan() || (a.isInfinite() && b.isInfinite() && opposed)) return kNan;
  if (a.isZero() && b.isZero() && opposed) return cancelled;
  if (a.isInfinite() || b.isZero()) return a;
  if (b.isInfinite() || a.isZero()) return b;

  widenTo(a, 126);
  widenTo(b, 126);
  if (std::pair(a.exponent, a.significand) < std::pair(b.exponent, b.significand)) std::swap(a, b);
  const Wide aligned = shiftRightSticky(b.significand, a.exponent - b.exponent);
  a.significand = opposed ? a.significand - aligned : a.significand + aligned;
  return a.isZero() ? cancelled : a;
}

SoftFloat multiply(const SoftFloat& a, const SoftFloat& b) {
  const bool negative = a.negative != b.negative;
  if (a.isNan() || b.isNan()) return kNan;
  if (a.isInfinite() || b.isInfinite()) {
    return a.isZero() || b.isZero() ? kNan : SoftFloat{Kind::Infinite, negative};
  }
  return {Kind::Finite, negative, a.exponent + b.exponent, a.significand * b.significand};
}

SoftFloat divide(SoftFloat a, SoftFloat b) {
  const bool negative = a.negative != b.negative;
  if (a.isNan() || b.isNan()) return kNan;
  if ((a.isInfinite() && b.isInfinite()) || (a.isZero() && b.isZero())) return kNan;
  if (a.isInfinite() || b.isZero()) return {Kind::Infinite, negative};
  if (b.isInfinite() || a.isZero()) return {Kind::Finite, negative};

  widenTo(a, 126);
  widenTo(b, 64);
  const Wide quotient = a.significand / b.significand;
  const bool exact = quotient * b.significand == a.significand;
  return {Kind::Finite, negative, a.exponent - b.exponent, quotient | (exact ? 0 : 1)};
}

SoftFloat squareRoot(SoftFloat a) {
  if (a.isNan() || a.isZero()) return a;
  if (a.negative) return kNan;
  if (a.isInfinite()) return a;

  widenTo(a, 120);
  if (a.exponent % 2 != 0) widenTo(a, 121);
  uint64_t root = 0;
  for (uint64_t bit = uint64_t{1} << 60; bit != 0; bit >>= 1) {
    if (Wide{root | bit} * (root | bit) <= a.significand) root |= bit;
  }
  const bool exact = Wide{root} * root == a.significand;
  return {.exponent = a.exponent / 2, .significand = root | (exact ? 0 : 1)};
}

SoftFloat roundToWhole(SoftFloat a, Rounding rounding) {
  if (a.kind != Kind::Finite || a.exponent >= 0) return a;
  return {.negative = a.negative, .significand = inUnitsOf(a, 0, rounding)};
}

}  // namespace lockstep::ir
