// Conversion and arithmetic of the 16-bit floating-point formats, on their bits. The device uses
// its own instructions where they round correctly; the rest, and the host, is software.
#pragma once

#include "../device/config.h"

namespace __lockstep {

struct HalfFormat {
  static constexpr int kFractionBits = 10, kBias = 15;
  static constexpr u16 kInfinity = 0x7c00, kOne = 0x3c00;
#ifdef __LOCKSTEP_DEVICE_PASS__
  using Native = _Float16;
  static constexpr bool kNativeFma = true;
#endif
};

struct BfloatFormat {
  static constexpr int kFractionBits = 7, kBias = 127;
  static constexpr u16 kInfinity = 0x7f80, kOne = 0x3f80;
#ifdef __LOCKSTEP_DEVICE_PASS__
  using Native = __bf16;
  // Elsewhere LLVM would round twice, first to float.
  static constexpr bool kNativeFma = __LOCKSTEP_SM_AT_LEAST(80);
#endif
};

constexpr u16 kSignBit16 = 0x8000, kNan16 = 0x7fff;

template <class _Format>
__LOCKSTEP_HOST_DEVICE float widen(u16 bits) {
#ifdef __LOCKSTEP_DEVICE_PASS__
  return bitCast<typename _Format::Native>(bits);
#else
  u32 magnitude = bits & ~kSignBit16, sign = u32(bits & kSignBit16) << 16;
  u32 shifted = sign | magnitude << (23 - _Format::kFractionBits);
  if (magnitude >= _Format::kInfinity) return bitCast<float>(shifted | 0x7f800000);
  return bitCast<float>(shifted) * bitCast<float>(u32(254 - _Format::kBias) << 23);
#endif
}

template <class _Format>
__LOCKSTEP_HOST_DEVICE u16 narrow(double x, Rounding mode) {
  if (x != x) return kNan16;
  u64 bits = bitCast<u64>(x);
  u16 sign = bits >> 48 & kSignBit16;
  bool away = mode == (sign ? kRoundMinInf : kRoundPosInf);
  int exponent = int(bits >> 52 & 0x7ff) - 1023 + _Format::kBias;
  if (exponent > 2 * _Format::kBias) {
    bool infinite = away || mode == kRoundNearest || __builtin_isinf(x);
    return sign | (_Format::kInfinity - !infinite);
  }

  // The leading bit adds one to the exponent field, as does a carry out of the fraction.
  u64 significand = (bits & ((1ull << 52) - 1)) | u64(x != 0) << 52;
  int dropped = 52 - _Format::kFractionBits + (exponent < 1 ? 1 - exponent : 0);
  u64 unit = 1ull << (dropped < 60 ? dropped : 60), kept = significand / unit;
  u64 rest = significand % unit;
  bool up = mode == kRoundNearest ? rest + kept % 2 > unit / 2 : away && rest != 0;
  return sign | (((exponent < 1 ? 0 : exponent - 1) << _Format::kFractionBits) + kept + up);
}

template <class _Format>
__LOCKSTEP_HOST_DEVICE u16 narrow(float x, Rounding mode = kRoundNearest) {
#ifdef __LOCKSTEP_DEVICE_PASS__
  if (mode == kRoundNearest) return bitCast<u16>(typename _Format::Native(x));
#endif
  return narrow<_Format>(double(x), mode);
}

// A double that rounds to fewer digits as the integer does: the bits that it cannot hold leave a
// trace.
template <class _Integer>
__LOCKSTEP_HOST_DEVICE double roundedToOdd(_Integer x) {
  const bool isLong = sizeof x == 8 && __builtin_fabs(double(x)) >= 9007199254740992.0;
  return double(isLong && (x & 0x7ff) != 0 ? _Integer((x & ~u64(0x7ff)) | 0x800) : x);
}

template <class _Format, class _Integer>
__LOCKSTEP_HOST_DEVICE u16 narrow(_Integer x, Rounding mode) {
  // An integer that a float cannot hold is far beyond the largest half.
  if (sizeof x <= 2 || _Format::kBias < 24) return narrow<_Format>(float(x), mode);
  return narrow<_Format>(roundedToOdd(x), mode);
}

// Saturates. NaN gives zero, or the top bit alone in a 64-bit type.
template <class _Integer>
__LOCKSTEP_HOST_DEVICE _Integer saturate(float x, Rounding mode) {
  constexpr _Integer kTopBit = _Integer(1ull << (8 * sizeof(_Integer) - 1));
  constexpr _Integer kLowest = kTopBit > 0 ? 0 : kTopBit, kHighest = _Integer(~kLowest);
  if (x != x) return sizeof(_Integer) == 8 ? kTopBit : 0;
  float whole = mode == kRoundNearest  ? __builtin_rintf(x)
                : mode == kRoundZero   ? __builtin_truncf(x)
                : mode == kRoundPosInf ? __builtin_ceilf(x)
                                       : __builtin_floorf(x);
  return whole <= float(kLowest) ? kLowest : whole >= float(kHighest) ? kHighest : _Integer(whole);
}

// The sum is rounded to odd in double, so that the last rounding is the only one that counts.
template <class _Format>
__LOCKSTEP_HOST_DEVICE u16 softwareFma(u16 x, u16 y, u16 z) {
  double product = double(widen<_Format>(x)) * widen<_Format>(y), addend = widen<_Format>(z);
  double sum = product + addend, fromAddend = sum - product;
  double error = (product - (sum - fromAddend)) + (addend - fromAddend);
  u64 bits = bitCast<u64>(sum);
  if (error < 0 || error > 0) bits = (bits - ((error < 0) != (sum < 0))) | 1;
  return narrow<_Format>(bitCast<double>(bits), kRoundNearest);
}

__LOCKSTEP_HOST_DEVICE u32 pack(u16 low, u16 high) { return low | u32(high) << 16; }

// Each operation takes one value as a u16, or a pair as a u32.
#ifdef __LOCKSTEP_DEVICE_PASS__

template <class _Format, class _Bits>
struct NativeOf : Identity<typename _Format::Native> {};
template <class _Format>
struct NativeOf<_Format, u32> {
  using Element = typename _Format::Native;
  typedef Element type __attribute__((ext_vector_type(2)));
};

#define __LOCKSTEP_OPERATION(name, sign)                                       \
  template <class _Format, class _Bits>                                        \
  __LOCKSTEP_HOST_DEVICE _Bits name(_Bits x, _Bits y) {                        \
    _Pragma("clang fp contract(off)");                                         \
    using Native = typename NativeOf<_Format, _Bits>::type;                    \
    return bitCast<_Bits>(Native(bitCast<Native>(x) sign bitCast<Native>(y))); \
  }

#else

// A float has more than twice the digits, so rounding to it first does no harm.
#define __LOCKSTEP_OPERATION(name, sign)                                                   \
  template <class _Format>                                                                 \
  __LOCKSTEP_HOST_DEVICE u16 name(u16 x, u16 y) {                                          \
    return narrow<_Format>(widen<_Format>(x) sign widen<_Format>(y));                      \
  }                                                                                        \
  template <class _Format>                                                                 \
  __LOCKSTEP_HOST_DEVICE u32 name(u32 x, u32 y) {                                          \
    return pack(name<_Format>(u16(x), u16(y)), name<_Format>(u16(x >> 16), u16(y >> 16))); \
  }

#endif

__LOCKSTEP_OPERATION(add, +)
__LOCKSTEP_OPERATION(sub, -)
__LOCKSTEP_OPERATION(mul, *)
#undef __LOCKSTEP_OPERATION

template <class _Format, class _Bits>
__LOCKSTEP_HOST_DEVICE _Bits fused(_Bits x, _Bits y, _Bits z) {
#ifdef __LOCKSTEP_DEVICE_PASS__
  using Native = typename NativeOf<_Format, _Bits>::type;
  if (_Format::kNativeFma) {
    return bitCast<_Bits>(
        __builtin_elementwise_fma(bitCast<Native>(x), bitCast<Native>(y), bitCast<Native>(z)));
  }
#endif
  u16 low = softwareFma<_Format>(x, y, z);
  if (sizeof(_Bits) == 2) return low;
  return pack(low, softwareFma<_Format>(u32(x) >> 16, u32(y) >> 16, u32(z) >> 16));
}

// A NaN loses to a number, and -0 is less than +0.
template <class _Format>
__LOCKSTEP_HOST_DEVICE u16 extreme(u16 x, u16 y, bool greatest) {
  float a = widen<_Format>(x), b = widen<_Format>(y);
  if (a != a) return b != b ? kNan16 : y;
  if (a == b) return greatest ? x & y : x | y;
  return (greatest ? b > a : b < a) ? y : x;
}

struct Known {
  float argument, result;
};

__LOCKSTEP_HOST_DEVICE float unlessKnown(float, float computed) { return computed; }
template <class... _Rest>
__LOCKSTEP_HOST_DEVICE float unlessKnown(float x, float computed, Known known, _Rest... rest) {
  return x == known.argument ? known.result : unlessKnown(x, computed, rest...);
}

}  // namespace __lockstep
