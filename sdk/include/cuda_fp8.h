// The 8-bit floats E4M3 and E5M2, alone, in pairs and in fours. They are only converted, in
// software.
#ifndef __CUDA_FP8_H__
#define __CUDA_FP8_H__

#include "cuda_bf16.h"
#include "cuda_fp16.h"

#define __CUDA_FP8_TYPES_EXIST__

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#define __API __LOCKSTEP_HOST_DEVICE
#define __HOW __nv_saturation_t saturation, __nv_fp8_interpretation_t format

namespace __lockstep {

__API float widenFp8(u8 bits, __nv_fp8_interpretation_t format) {
  if (format == __NV_E5M2) return widen<HalfFormat>(u16(bits << 8));
  if ((bits & 0x7f) == 0x7f) return widen<HalfFormat>(kNan16);
  return 256 * widen<HalfFormat>(u16((bits & 0x80) << 8 | (bits & 0x7f) << 7));
}

}  // namespace __lockstep

__API __nv_fp8_storage_t __nv_cvt_double_to_fp8(double x, __HOW) {
  using namespace __lockstep;
  if (x != x) return 0x7f;
  const bool isE4m3 = format == __NV_E4M3;
  const int fractionBits = isE4m3 ? 3 : 2, least = isE4m3 ? -6 : -14,
            largest = isE4m3 ? 0x7e : 0x7b;
  const double size = __builtin_fmin(__builtin_fabs(x), 1e6);
  const int own = int(bitCast<u64>(size) >> 52) - 1023, exponent = own < least ? least : own;
  // The leading bit adds one to the exponent field, as does a carry out of the fraction.
  const double scale = bitCast<double>(u64(1023 + fractionBits - exponent) << 52);
  int bits = ((exponent - least) << fractionBits) + int(__builtin_rint(size * scale));
  if (bits > largest) bits = saturation == __NV_SATFINITE ? largest : largest + 1;
  return u8(bits | (bitCast<u64>(x) >> 56 & 0x80));
}
__API __nv_fp8_storage_t __nv_cvt_float_to_fp8(float x, __HOW) {
  return __nv_cvt_double_to_fp8(x, saturation, format);
}
__API __nv_fp8_storage_t __nv_cvt_halfraw_to_fp8(__half_raw x, __HOW) {
  return __nv_cvt_float_to_fp8(__half2float(x), saturation, format);
}
__API __nv_fp8_storage_t __nv_cvt_bfloat16raw_to_fp8(__nv_bfloat16_raw x, __HOW) {
  return __nv_cvt_float_to_fp8(__bfloat162float(x), saturation, format);
}

#define __PAIR(name, Pair, one)                                                              \
  __API __nv_fp8x2_storage_t __nv_cvt_##name##_to_fp8x2(Pair pair, __HOW) {                  \
    return __nv_fp8x2_storage_t(__nv_cvt_##one##_to_fp8({pair.x}, saturation, format) |      \
                                __nv_cvt_##one##_to_fp8({pair.y}, saturation, format) << 8); \
  }
__PAIR(double2, double2, double)
__PAIR(float2, float2, float)
__PAIR(halfraw2, __half2_raw, halfraw)
__PAIR(bfloat16raw2, __nv_bfloat162_raw, bfloat16raw)
#undef __PAIR

__API __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t x, __nv_fp8_interpretation_t format) {
  return __float2half(__lockstep::widenFp8(x, format));
}
__API __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t x,
                                             __nv_fp8_interpretation_t format) {
  return {__nv_cvt_fp8_to_halfraw(x & 0xff, format).x, __nv_cvt_fp8_to_halfraw(x >> 8, format).x};
}

#define __INTEGER(One, T)                     \
  __API explicit One(T x) : One(double(x)) {} \
  __API explicit operator T() const { return __lockstep::saturate<T>(float(*this), cudaRoundZero); }
#define __INTEGERS(One, T) __INTEGER(One, signed T) __INTEGER(One, unsigned T)

// The constructors saturate.
#define __TYPES(One, Two, Four, format)                                                          \
  struct One {                                                                                   \
    __nv_fp8_storage_t __x;                                                                      \
    One() = default;                                                                             \
    __API explicit One(double x) : __x(__nv_cvt_double_to_fp8(x, __NV_SATFINITE, format)) {}     \
    __API explicit One(float x) : One(double(x)) {}                                              \
    __API explicit One(__half x) : One(__half2float(x)) {}                                       \
    __API explicit One(__nv_bfloat16 x) : One(__bfloat162float(x)) {}                            \
    __API explicit operator float() const { return __lockstep::widenFp8(__x, format); }          \
    __API explicit operator double() const { return float(*this); }                              \
    __API explicit operator __half() const { return __float2half(float(*this)); }                \
    __API explicit operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }     \
    __API explicit operator bool() const { return (__x & 0x7f) != 0; }                           \
    __INTEGER(One, char)                                                                         \
    __INTEGERS(One, char)                                                                        \
    __INTEGERS(One, short)                                                                       \
    __INTEGERS(One, int)                                                                         \
    __INTEGERS(One, long)                                                                        \
    __INTEGERS(One, long long)                                                                   \
  };                                                                                             \
  struct Two {                                                                                   \
    __nv_fp8x2_storage_t __x;                                                                    \
    Two() = default;                                                                             \
    __API explicit Two(double2 x) : __x(__nv_cvt_double2_to_fp8x2(x, __NV_SATFINITE, format)) {} \
    __API explicit Two(float2 x) : Two(double2{x.x, x.y}) {}                                     \
    __API explicit Two(__half2 x) : Two(__half22float2(x)) {}                                    \
    __API explicit Two(__nv_bfloat162 x) : Two(__bfloat1622float2(x)) {}                         \
    __API explicit operator __half2() const { return __nv_cvt_fp8x2_to_halfraw2(__x, format); }  \
    __API explicit operator float2() const { return __half22float2(operator __half2()); }        \
  };                                                                                             \
  struct Four {                                                                                  \
    __nv_fp8x4_storage_t __x;                                                                    \
    Four() = default;                                                                            \
    __API explicit Four(float4 x) : Four(Two(float2{x.x, x.y}), Two(float2{x.z, x.w})) {}        \
    __API explicit Four(double4 x) : Four(Two(double2{x.x, x.y}), Two(double2{x.z, x.w})) {}     \
    __API explicit Four(__half2 low, __half2 high) : Four(Two(low), Two(high)) {}                \
    __API explicit Four(__nv_bfloat162 low, __nv_bfloat162 high) : Four(Two(low), Two(high)) {}  \
    __API explicit operator float4() const { return {at(0), at(1), at(2), at(3)}; }              \
                                                                                                 \
   private:                                                                                      \
    __API Four(Two low, Two high) : __x(__lockstep::pack(low.__x, high.__x)) {}                  \
    __API float at(int index) const {                                                            \
      return __lockstep::widenFp8(__x >> 8 * index & 0xff, format);                              \
    }                                                                                            \
  };

__TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __NV_E4M3)
__TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __NV_E5M2)

#undef __TYPES
#undef __INTEGERS
#undef __INTEGER
#undef __HOW
#undef __API

#endif
