// What the headers of the 8-, 6- and 4-bit floats share: their types, and their families of
// conversion functions.
#pragma once

#include "../../cuda_bf16.h"
#include "minifloat_formats.h"

#define __API __LOCKSTEP_HOST_DEVICE

namespace __lockstep {

// The constructors saturate.
template <class _Format>
struct MinifloatOne {
  u8 __x;

  MinifloatOne() = default;
  __API explicit MinifloatOne(float x) : __x(_Format::encode(x)) {}
  __API explicit MinifloatOne(double x) : __x(_Format::encode(x)) {}
  __API explicit MinifloatOne(__half x) : MinifloatOne(floatOf(x)) {}
  __API explicit MinifloatOne(__nv_bfloat16 x) : MinifloatOne(floatOf(x)) {}
  __API explicit operator float() const { return _Format::decode(__x); }
  __API explicit operator double() const { return float(*this); }
  __API explicit operator __half() const { return __float2half(float(*this)); }
  __API explicit operator __nv_bfloat16() const { return __float2bfloat16(float(*this)); }
  __API explicit operator bool() const { return float(*this) != 0; }

#define __INTEGER(T)                                                  \
  __API explicit MinifloatOne(T x) : MinifloatOne(roundedToOdd(x)) {} \
  __API explicit operator T() const { return saturate<T>(float(*this), kRoundZero); }
#define __INTEGERS(T) __INTEGER(signed T) __INTEGER(unsigned T)
  __INTEGER(char)
  __INTEGERS(char)
  __INTEGERS(short)
  __INTEGERS(int)
  __INTEGERS(long)
  __INTEGERS(long long)
#undef __INTEGER
#undef __INTEGERS
};

template <class _Format, class _Storage>
struct MinifloatVector {
  _Storage __x;

 protected:
  template <class _T>
  __API void pack(_T x, _T y) {
    __x = _Storage(_Format::encode(x) | _Format::encode(y) << _Format::kStride);
  }
  template <class _T>
  __API void pack(_T x, _T y, _T z, _T w) {
    pack(z, w);
    const u32 high = __x;
    pack(x, y);
    __x = _Storage(__x | high << 2 * _Format::kStride);
  }
  __API float at(int index) const { return _Format::decode(__x >> index * _Format::kStride); }
};

template <class _Format, class _Storage>
struct MinifloatTwo : MinifloatVector<_Format, _Storage> {
  MinifloatTwo() = default;
  __API explicit MinifloatTwo(float2 v) { this->pack(v.x, v.y); }
  __API explicit MinifloatTwo(double2 v) { this->pack(v.x, v.y); }
  __API explicit MinifloatTwo(__half2 v) : MinifloatTwo(__half22float2(v)) {}
  __API explicit MinifloatTwo(__nv_bfloat162 v) : MinifloatTwo(__bfloat1622float2(v)) {}
  __API explicit operator float2() const { return {this->at(0), this->at(1)}; }
  __API explicit operator __half2() const { return __floats2half2_rn(this->at(0), this->at(1)); }
  __API explicit operator __nv_bfloat162() const {
    return __floats2bfloat162_rn(this->at(0), this->at(1));
  }
};

template <class _Format, class _Storage>
struct MinifloatFour : MinifloatVector<_Format, _Storage> {
  MinifloatFour() = default;
  __API explicit MinifloatFour(float4 v) { this->pack(v.x, v.y, v.z, v.w); }
  __API explicit MinifloatFour(double4 v) { this->pack(v.x, v.y, v.z, v.w); }
  __API explicit MinifloatFour(double4_16a v) { this->pack(v.x, v.y, v.z, v.w); }
  __API explicit MinifloatFour(double4_32a v) { this->pack(v.x, v.y, v.z, v.w); }
  __API explicit MinifloatFour(__half2 low, __half2 high) { packPairs(low, high); }
  __API explicit MinifloatFour(__nv_bfloat162 low, __nv_bfloat162 high) { packPairs(low, high); }
  __API explicit operator float4() const {
    return {this->at(0), this->at(1), this->at(2), this->at(3)};
  }

 private:
  template <class _Pair>
  __API void packPairs(_Pair low, _Pair high) {
    this->pack(floatOf(low.x), floatOf(low.y), floatOf(high.x), floatOf(high.y));
  }
};

}  // namespace __lockstep

#undef __API

// Structures rather than aliases, because libraries declare them ahead.
#define __LOCKSTEP_MINIFLOAT_TYPES(family, name, Format)                                           \
  struct family##_##name : __lockstep::MinifloatOne<__lockstep::Format> {                          \
    using MinifloatOne::MinifloatOne;                                                              \
  };                                                                                               \
  struct family##x2_##name : __lockstep::MinifloatTwo<__lockstep::Format, family##x2_storage_t> {  \
    using MinifloatTwo::MinifloatTwo;                                                              \
  };                                                                                               \
  struct family##x4_##name : __lockstep::MinifloatFour<__lockstep::Format, family##x4_storage_t> { \
    using MinifloatFour::MinifloatFour;                                                            \
  };

// <prefix><source>_to_<name>, for one value and for a pair. `encoded` is an expression of the
// number x and of the further parameters, which come last.
#define __LOCKSTEP_MINIFLOAT_ENCODERS(prefix, name, Pair, stride, encoded, ...)                  \
  __LOCKSTEP_MINIFLOAT_ENCODER(prefix, name, Pair, stride, encoded, double, double, double2,     \
                               double, __VA_ARGS__)                                              \
  __LOCKSTEP_MINIFLOAT_ENCODER(prefix, name, Pair, stride, encoded, float, float, float2, float, \
                               __VA_ARGS__)                                                      \
  __LOCKSTEP_MINIFLOAT_ENCODER(prefix, name, Pair, stride, encoded, halfraw, __half_raw,         \
                               __half2_raw, __half2float, __VA_ARGS__)                           \
  __LOCKSTEP_MINIFLOAT_ENCODER(prefix, name, Pair, stride, encoded, bfloat16raw,                 \
                               __nv_bfloat16_raw, __nv_bfloat162_raw, __bfloat162float,          \
                               __VA_ARGS__)
#define __LOCKSTEP_MINIFLOAT_ENCODER(prefix, name, Pair, stride, encoded, source, One, Two, widen, \
                                     ...)                                                          \
  __LOCKSTEP_HOST_DEVICE unsigned char prefix##source##_to_##name(One one, __VA_ARGS__) {          \
    const auto x = widen(one);                                                                     \
    return encoded;                                                                                \
  }                                                                                                \
  __LOCKSTEP_HOST_DEVICE Pair prefix##source##2_to_##name##x2(Two pair, __VA_ARGS__) {             \
    auto x = widen(One{pair.y});                                                                   \
    const int high = encoded;                                                                      \
    x = widen(One{pair.x});                                                                        \
    return Pair(high << stride | (encoded));                                                       \
  }

// The reverse, to half. `decoded` is an expression of `bits` and `format`.
#define __LOCKSTEP_MINIFLOAT_DECODERS(prefix, name, Pair, stride, decoded, Format)                 \
  __LOCKSTEP_HOST_DEVICE __half_raw prefix##name##_to_halfraw(unsigned char bits, Format format) { \
    return __float2half(decoded);                                                                  \
  }                                                                                                \
  __LOCKSTEP_HOST_DEVICE __half2_raw prefix##name##x2_to_halfraw2(Pair bits, Format format) {      \
    return {prefix##name##_to_halfraw(bits & 0xff, format).x,                                      \
            prefix##name##_to_halfraw(bits >> stride, format).x};                                  \
  }
