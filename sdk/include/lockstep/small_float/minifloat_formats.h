// The floating-point formats of eight bits or fewer. Each has encode() and decode(), in software,
// and the distance kStride between the elements of a vector.
#pragma once

#include "formats.h"

namespace __lockstep {

enum class Specials {
  None,
  Nan,             // The largest code of either sign.
  NanAndInfinity,  // As in IEEE 754.
  NanForNegativeZero,
};

template <int _ExponentBits, int _FractionBits, Specials _Specials>
struct Minifloat {
  static constexpr bool kHasOneZero = _Specials == Specials::NanForNegativeZero;
  static constexpr int kSign = 1 << (_ExponentBits + _FractionBits), kStride = kSign > 8 ? 8 : 4;
  static constexpr int kBias = (1 << (_ExponentBits - 1)) - !kHasOneZero;
  static constexpr int kLargest = kSign - 1 - (_Specials == Specials::Nan) -
                                  ((_Specials == Specials::NanAndInfinity) << _FractionBits);
  // A format without NaN gives its largest number instead.
  static constexpr int kNan = kSign - !kHasOneZero;

  // Rounds to nearest or toward zero.
  template <class _T>
  static __LOCKSTEP_HOST_DEVICE u8 encode(_T x, bool saturates = true,
                                          Rounding mode = kRoundNearest) {
    if (x != x) return kNan;
    constexpr int kLeast = 1 - kBias;
    const _T size = x < -1e6f || x > 1e6f ? 1e6f : x < 0 ? -x : x;
    const int own = int(bitCast<u32>(float(size)) >> 23 & 0xff) - 127;
    const int exponent = own < kLeast ? kLeast : own;
    const _T units = size * powerOfTwo(_FractionBits - exponent);
    // The leading bit adds one to the exponent field, as does a carry out of the fraction.
    int code = ((exponent - kLeast) << _FractionBits) +
               int(mode == kRoundNearest ? nearestWhole(units) : units);
    if (code > kLargest) code = kLargest + !saturates;
    return u8(__builtin_signbit(x) && !(kHasOneZero && code == 0) ? code | kSign : code);
  }

  static __LOCKSTEP_HOST_DEVICE float decode(u32 bits) {
    const int code = bits & (kSign - 1), field = code >> _FractionBits;
    const int exponent = field == 0 ? 1 : field;
    float size = float(code - ((exponent - 1) << _FractionBits)) *
                 powerOfTwo(exponent - kBias - _FractionBits);
    if (code > kLargest || (kHasOneZero && code == 0 && bits & kSign)) {
      if (_Specials != Specials::NanAndInfinity || code != kLargest + 1) return __builtin_nanf("");
      size = __builtin_inff();
    }
    return bits & kSign ? -size : size;
  }

 private:
  static __LOCKSTEP_HOST_DEVICE float powerOfTwo(int n) { return bitCast<float>((n + 127) << 23); }
  static __LOCKSTEP_HOST_DEVICE float nearestWhole(float x) { return __builtin_rintf(x); }
  static __LOCKSTEP_HOST_DEVICE double nearestWhole(double x) { return __builtin_rint(x); }
};

using E4M3 = Minifloat<4, 3, Specials::Nan>;
using E5M2 = Minifloat<5, 2, Specials::NanAndInfinity>;
using E4M3Fnuz = Minifloat<4, 3, Specials::NanForNegativeZero>;
using E5M2Fnuz = Minifloat<5, 2, Specials::NanForNegativeZero>;
using E2M3 = Minifloat<2, 3, Specials::None>;
using E3M2 = Minifloat<3, 2, Specials::None>;
using E2M1 = Minifloat<2, 1, Specials::None>;

// A scale factor: a power of two, with no sign and no zero.
struct E8M0 {
  static constexpr int kStride = 8, kNan = 0xff;

  // Rounds the magnitude up or toward zero.
  static __LOCKSTEP_HOST_DEVICE u8 encode(double x, bool saturates = true,
                                          Rounding mode = kRoundPosInf) {
    if (x != x) return kNan;
    const u64 bits = bitCast<u64>(x);
    const int code = int(bits >> 52 & 0x7ff) - 1023 + 127 + (mode == kRoundPosInf && bits << 12);
    return u8(code < 0 ? 0 : code < kNan ? code : kNan - saturates);
  }

  static __LOCKSTEP_HOST_DEVICE float decode(u32 bits) {
    const u32 code = bits & 0xff;
    return code == kNan ? __builtin_nanf("") : bitCast<float>(code == 0 ? 1u << 22 : code << 23);
  }
};

}  // namespace __lockstep
