// Conversions with a chosen rounding mode, and reinterpretation of bits.
#pragma once

#include "float_intrinsics.h"

#ifdef __LOCKSTEP_AMDGCN__

namespace __lockstep {

template <class _T>
__LOCKSTEP_DEVICE _T roundToWhole(_T x, Rounding mode) {
  return mode == kRoundNearest  ? __builtin_elementwise_roundeven(x)
         : mode == kRoundZero   ? __builtin_elementwise_trunc(x)
         : mode == kRoundPosInf ? __builtin_elementwise_ceil(x)
                                : __builtin_elementwise_floor(x);
}

// Saturates as PTX's cvt does. NaN gives 0 between 32-bit types, and otherwise the top bit alone.
template <class _To, class _From>
__LOCKSTEP_DEVICE _To toInteger(_From x, Rounding mode) {
  constexpr _To kTopBit = _To(u64(1) << (8 * sizeof(_To) - 1));
  constexpr _To kLowest = kTopBit < 0 ? kTopBit : 0, kHighest = ~kLowest;
  constexpr _From kBeyond = 2 * _From(kHighest / 2 + 1);
  if (x != x) return sizeof(_To) == 4 && sizeof(_From) == 4 ? 0 : kTopBit;
  _From whole = roundToWhole(x, mode);
  return whole <= _From(kLowest) ? kLowest : whole >= kBeyond ? kHighest : _To(whole);
}

template <class _To, class _From>
__LOCKSTEP_DEVICE _To fromInteger(_From x, Rounding mode) {
  if (mode == kRoundNearest) return _To(x);
  if (sizeof(_From) == 4 || x == 0) return narrowed<_To>(x, mode);
  _From low = u32(x);  // Each half is exact as a double.
  return narrowed<_To>(__lockstep_directed_add(x - low, low, mode), mode);
}

template <class _To>
__LOCKSTEP_DEVICE _To fromDouble(double x, Rounding mode) {
  return mode == kRoundNearest ? _To(x) : narrowed<_To>(x, mode);
}

}  // namespace __lockstep

#define __LOCKSTEP_CONVERT(suffix, mode, name, From, To, nvvm, software) \
  __LOCKSTEP_DEVICE To name##_##suffix(From x) { return __lockstep::software<To>(x, mode); }

#else

#define __LOCKSTEP_CONVERT(suffix, mode, name, From, To, nvvm, software) \
  __LOCKSTEP_DEVICE To name##_##suffix(From x) { return __LOCKSTEP_NVVM_##suffix(nvvm, )(x); }

#endif

// X(suffix, mode, name, from, to, NVVM's name, the function that stands in for it)
#define __LOCKSTEP_CONVERSION(...) __LOCKSTEP_ROUNDING_MODES(__LOCKSTEP_CONVERT, __VA_ARGS__)
__LOCKSTEP_CONVERSION(__float2int, float, int, f2i, toInteger)
__LOCKSTEP_CONVERSION(__float2uint, float, unsigned, f2ui, toInteger)
__LOCKSTEP_CONVERSION(__float2ll, float, long long, f2ll, toInteger)
__LOCKSTEP_CONVERSION(__float2ull, float, unsigned long long, f2ull, toInteger)
__LOCKSTEP_CONVERSION(__double2int, double, int, d2i, toInteger)
__LOCKSTEP_CONVERSION(__double2uint, double, unsigned, d2ui, toInteger)
__LOCKSTEP_CONVERSION(__double2ll, double, long long, d2ll, toInteger)
__LOCKSTEP_CONVERSION(__double2ull, double, unsigned long long, d2ull, toInteger)
__LOCKSTEP_CONVERSION(__int2float, int, float, i2f, fromInteger)
__LOCKSTEP_CONVERSION(__uint2float, unsigned, float, ui2f, fromInteger)
__LOCKSTEP_CONVERSION(__ll2float, long long, float, ll2f, fromInteger)
__LOCKSTEP_CONVERSION(__ull2float, unsigned long long, float, ull2f, fromInteger)
__LOCKSTEP_CONVERSION(__ll2double, long long, double, ll2d, fromInteger)
__LOCKSTEP_CONVERSION(__ull2double, unsigned long long, double, ull2d, fromInteger)
__LOCKSTEP_CONVERSION(__double2float, double, float, d2f, fromDouble)
#undef __LOCKSTEP_CONVERSION
#undef __LOCKSTEP_CONVERT

__LOCKSTEP_DEVICE double __int2double_rn(int x) { return x; }
__LOCKSTEP_DEVICE double __uint2double_rn(unsigned x) { return x; }

#define __LOCKSTEP_REINTERPRET(name, From, To) \
  __LOCKSTEP_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__LOCKSTEP_REINTERPRET(__float_as_int, float, int)
__LOCKSTEP_REINTERPRET(__float_as_uint, float, unsigned)
__LOCKSTEP_REINTERPRET(__int_as_float, int, float)
__LOCKSTEP_REINTERPRET(__uint_as_float, unsigned, float)
__LOCKSTEP_REINTERPRET(__double_as_longlong, double, long long)
__LOCKSTEP_REINTERPRET(__longlong_as_double, long long, double)
#undef __LOCKSTEP_REINTERPRET

__LOCKSTEP_DEVICE int __double2hiint(double x) { return int(__double_as_longlong(x) >> 32); }
__LOCKSTEP_DEVICE int __double2loint(double x) { return int(__double_as_longlong(x)); }
__LOCKSTEP_DEVICE double __hiloint2double(int high, int low) {
  return __longlong_as_double(__lockstep::u64(high) << 32 | unsigned(low));
}
