// The floats of eight bits or fewer, by their definition: a code is decoded field by field, and a
// number is encoded by a search through all codes.
#pragma once

#include <cmath>

#include "samples.h"

struct Minifloat {
  int bits, fractionBits, bias;
  int largest;  // The codes of positive numbers.
  int nan;
  bool hasInfinity = false;

  int sign() const { return 1 << (bits - 1); }

  // Goes on past the largest number.
  double magnitude(int code) const {
    const int field = code >> fractionBits, fraction = code % (1 << fractionBits);
    return ldexp(fraction + (field ? 1 << fractionBits : 0),
                 (field ? field : 1) - bias - fractionBits);
  }

  double decode(int code) const {
    code %= 2 * sign();
    const int plain = code % sign();
    if (nan == sign() && code == nan) return NAN;
    const double size = plain <= largest                      ? magnitude(plain)
                        : hasInfinity && plain == largest + 1 ? INFINITY
                                                              : NAN;
    return code == plain ? size : -size;
  }

  int encode(double x, bool saturates = true, bool towardZero = false) const {
    if (x != x) return nan;
    int code = 0;
    while (code <= largest && magnitude(code + 1) <= fabs(x)) ++code;
    const double middle = (magnitude(code) + magnitude(code + 1)) / 2;
    code += !towardZero && (fabs(x) > middle || (fabs(x) == middle && code % 2));
    if (code > largest) code = saturates ? largest : largest + 1;
    return std::signbit(x) && !(nan == sign() && code == 0) ? code | sign() : code;
  }

  double round(double x) const { return decode(encode(x)); }
};

// Special values, and numbers of five digits, which are often ties, with their neighbours.
inline double minifloatSample(Random& random, int i) {
  if (i < kSpecialValues) return specialValue<float>(i);
  const double x =
      ldexp(int(random.bits() % 64) - 32, int(random.bits() % (i % 2 ? 36 : 8)) - (i % 2 ? 23 : 6));
  return i % 3 ? random.near(x) : random.near(float(x));
}
