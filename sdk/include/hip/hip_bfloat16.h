// HIP's older bfloat16 type, which computes in float. hip_bf16.h has the one like CUDA's.
#pragma once

#include <ostream>

#include "../lockstep/small_float/formats.h"

#define __API __LOCKSTEP_HOST_DEVICE

struct hip_bfloat16 {
  enum truncate_t { truncate };

  unsigned short data;

  hip_bfloat16() = default;
  __API explicit hip_bfloat16(float x) : data(__lockstep::narrow<__lockstep::BfloatFormat>(x)) {}
  __API explicit hip_bfloat16(float x, truncate_t)
      : data(x != x ? __lockstep::kNan16 : __lockstep::bitCast<unsigned>(x) >> 16) {}
  __API hip_bfloat16& operator=(const float& x) { return *this = hip_bfloat16(x); }
  __API operator float() const { return __lockstep::widen<__lockstep::BfloatFormat>(data); }

  static __API hip_bfloat16 round_to_bfloat16(float x) { return hip_bfloat16(x); }
  static __API hip_bfloat16 round_to_bfloat16(float x, truncate_t) {
    return hip_bfloat16(x, truncate);
  }
};

#define __ARITHMETIC(sign)                                           \
  __API hip_bfloat16 operator sign(hip_bfloat16 a, hip_bfloat16 b) { \
    return hip_bfloat16(float(a) sign float(b));                     \
  }                                                                  \
  __API hip_bfloat16& operator sign## = (hip_bfloat16 & a, hip_bfloat16 b) { return a = a sign b; }
#define __STEP(signs, amount)                                                           \
  __API hip_bfloat16& operator signs(hip_bfloat16& a) { return a = float(a) + amount; } \
  __API hip_bfloat16 operator signs(hip_bfloat16& a, int) {                             \
    const hip_bfloat16 old = a;                                                         \
    signs a;                                                                            \
    return old;                                                                         \
  }
__ARITHMETIC(+)
__ARITHMETIC(-)
__ARITHMETIC(*)
__ARITHMETIC(/)
__STEP(++, 1)
__STEP(--, -1)
#undef __ARITHMETIC
#undef __STEP

// Comparisons need nothing: they convert to float.
__API hip_bfloat16 operator+(hip_bfloat16 a) { return a; }
__API hip_bfloat16 operator-(hip_bfloat16 a) {
  a.data ^= __lockstep::kSignBit16;
  return a;
}

inline std::ostream& operator<<(std::ostream& out, const hip_bfloat16& x) {
  return out << float(x);
}

namespace std {
__API constexpr bool isinf(hip_bfloat16 x) { return (x.data & 0x7fff) == 0x7f80; }
__API constexpr bool isnan(hip_bfloat16 x) { return (x.data & 0x7fff) > 0x7f80; }
__API constexpr bool iszero(hip_bfloat16 x) { return (x.data & 0x7fff) == 0; }
}  // namespace std

#undef __API
