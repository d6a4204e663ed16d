// The overloads that CUDA adds to the maths functions of C and C++.
#pragma once

#include "conversions.h"
#include "host_math.h"
#include "math.h"

namespace __lockstep {
template <class _T>
struct OnlyFloat {};
template <>
struct OnlyFloat<float> : Identity<float> {};
}  // namespace __lockstep

// As templates, these leave an integer argument to the double function.
#define __LOCKSTEP_OVERLOAD(where, name, parameters, arguments)                          \
  template <class _T>                                                                    \
  __LOCKSTEP_##where typename __lockstep::OnlyFloat<_T>::type name parameters noexcept { \
    return name##f arguments;                                                            \
  }
#define __LOCKSTEP_UNARY_OVERLOAD(name) __LOCKSTEP_OVERLOAD(HOST_DEVICE, name, (_T x), (x))
__LOCKSTEP_UNARY_OVERLOAD(exp10)
__LOCKSTEP_UNARY_OVERLOAD(rsqrt)
__LOCKSTEP_UNARY_OVERLOAD(rcbrt)
__LOCKSTEP_UNARY_OVERLOAD(sinpi)
__LOCKSTEP_UNARY_OVERLOAD(cospi)
__LOCKSTEP_UNARY_OVERLOAD(erfcx)
__LOCKSTEP_UNARY_OVERLOAD(erfinv)
__LOCKSTEP_UNARY_OVERLOAD(erfcinv)
__LOCKSTEP_UNARY_OVERLOAD(normcdf)
__LOCKSTEP_UNARY_OVERLOAD(normcdfinv)
__LOCKSTEP_UNARY_OVERLOAD(j0)
__LOCKSTEP_UNARY_OVERLOAD(j1)
__LOCKSTEP_UNARY_OVERLOAD(y0)
__LOCKSTEP_UNARY_OVERLOAD(y1)
__LOCKSTEP_OVERLOAD(HOST_DEVICE, jn, (int order, _T x), (order, x))
__LOCKSTEP_OVERLOAD(HOST_DEVICE, yn, (int order, _T x), (order, x))
__LOCKSTEP_OVERLOAD(DEVICE, cyl_bessel_i0, (_T x), (x))
__LOCKSTEP_OVERLOAD(DEVICE, cyl_bessel_i1, (_T x), (x))
#undef __LOCKSTEP_OVERLOAD
#undef __LOCKSTEP_UNARY_OVERLOAD

__LOCKSTEP_HOST_DEVICE void sincos(float x, float* sine, float* cosine) noexcept {
  sincosf(x, sine, cosine);
}
__LOCKSTEP_HOST_DEVICE void sincospi(float x, float* sine, float* cosine) noexcept {
  sincospif(x, sine, cosine);
}

// These take the rounding mode as an argument. HIP leaves their names to the program.
#ifndef __LOCKSTEP_HIP_SOURCE__

#define __LOCKSTEP_IN_MODE(name, ...)                    \
  mode == cudaRoundZero     ? __##name##_rz(__VA_ARGS__) \
  : mode == cudaRoundPosInf ? __##name##_ru(__VA_ARGS__) \
  : mode == cudaRoundMinInf ? __##name##_rd(__VA_ARGS__) \
                            : __##name##_rn(__VA_ARGS__)
#define __LOCKSTEP_ARITHMETIC(name)                                                          \
  __LOCKSTEP_DEVICE double name(double x, double y, cudaRoundMode mode = cudaRoundNearest) { \
    return __LOCKSTEP_IN_MODE(name, x, y);                                                   \
  }
#define __LOCKSTEP_CONVERSION(name, From, To, otherwise)              \
  __LOCKSTEP_DEVICE To name(From x, cudaRoundMode mode = otherwise) { \
    return __LOCKSTEP_IN_MODE(name, x);                               \
  }
__LOCKSTEP_ARITHMETIC(dadd)
__LOCKSTEP_ARITHMETIC(dsub)
__LOCKSTEP_ARITHMETIC(dmul)
__LOCKSTEP_CONVERSION(double2int, double, int, cudaRoundZero)
__LOCKSTEP_CONVERSION(double2uint, double, unsigned, cudaRoundZero)
__LOCKSTEP_CONVERSION(double2ll, double, long long, cudaRoundZero)
__LOCKSTEP_CONVERSION(double2ull, double, unsigned long long, cudaRoundZero)
__LOCKSTEP_CONVERSION(ll2double, long long, double, cudaRoundNearest)
__LOCKSTEP_CONVERSION(ull2double, unsigned long long, double, cudaRoundNearest)
__LOCKSTEP_DEVICE double fma(double x, double y, double z, cudaRoundMode mode) {
  return __LOCKSTEP_IN_MODE(fma, x, y, z);
}
__LOCKSTEP_DEVICE double int2double(int x, cudaRoundMode = cudaRoundNearest) { return x; }
__LOCKSTEP_DEVICE double uint2double(unsigned x, cudaRoundMode = cudaRoundNearest) { return x; }
__LOCKSTEP_DEVICE double float2double(float x, cudaRoundMode = cudaRoundNearest) { return x; }
#undef __LOCKSTEP_IN_MODE
#undef __LOCKSTEP_ARITHMETIC
#undef __LOCKSTEP_CONVERSION

#endif
