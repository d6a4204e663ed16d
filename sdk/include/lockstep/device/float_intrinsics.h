// Arithmetic with a chosen rounding mode, and the fast approximate functions.
#pragma once

#include "../../vector_types.h"
#include "math_library.h"
#include "software_rounding.h"
#include "target.h"

// An operation is (result type, name, NVVM's name, NVVM's type suffix, parameters, arguments...).
#ifdef __LOCKSTEP_AMDGCN__

namespace __lockstep {
// These are never fused with a neighbouring operation.
template <class _T>
__LOCKSTEP_DEVICE _T addNearest(_T x, _T y) {
#pragma clang fp contract(off)
  return x + y;
}
template <class _T>
__LOCKSTEP_DEVICE _T mulNearest(_T x, _T y) {
#pragma clang fp contract(off)
  return x * y;
}
template <class _T>
__LOCKSTEP_DEVICE _T fmaNearest(_T x, _T y, _T z) {
  return __builtin_elementwise_fma(x, y, z);
}
// --use_fast_math would approximate the float forms here, but leaves the library's alone.
template <class _T>
__LOCKSTEP_DEVICE _T divNearest(_T x, _T y) {
  return sizeof(_T) == 4 ? __lockstep_nearest_divf(x, y) : x / y;
}
template <class _T>
__LOCKSTEP_DEVICE _T sqrtNearest(_T x) {
  return sizeof(_T) == 4 ? __lockstep_nearest_sqrtf(x) : __builtin_elementwise_sqrt(x);
}
}  // namespace __lockstep

#define __LOCKSTEP_ROUNDED(suffix, mode, T, name, operation, nvvmType, parameters, ...)           \
  __LOCKSTEP_DEVICE T name##_##suffix parameters {                                                \
    if (mode == __lockstep::kRoundNearest) return __lockstep::operation##Nearest<T>(__VA_ARGS__); \
    return __lockstep::narrowed<T>(__lockstep_directed_##operation(__VA_ARGS__, mode), mode);     \
  }

#else

// PTX calls the upward and downward modes rp and rm.
#define __LOCKSTEP_NVVM_rn(name, type) __nvvm_##name##_rn##type
#define __LOCKSTEP_NVVM_rz(name, type) __nvvm_##name##_rz##type
#define __LOCKSTEP_NVVM_ru(name, type) __nvvm_##name##_rp##type
#define __LOCKSTEP_NVVM_rd(name, type) __nvvm_##name##_rm##type

#define __LOCKSTEP_ROUNDED(suffix, mode, T, name, operation, nvvmType, parameters, ...) \
  __LOCKSTEP_DEVICE T name##_##suffix parameters {                                      \
    return __LOCKSTEP_NVVM_##suffix(operation, nvvmType)(__VA_ARGS__);                  \
  }

#endif

#define __LOCKSTEP_OPERATION(...) __LOCKSTEP_ROUNDING_MODES(__LOCKSTEP_ROUNDED, __VA_ARGS__)
__LOCKSTEP_OPERATION(float, __fadd, add, _f, (float x, float y), x, y)
__LOCKSTEP_OPERATION(float, __fsub, add, _f, (float x, float y), x, -y)
__LOCKSTEP_OPERATION(float, __fmul, mul, _f, (float x, float y), x, y)
__LOCKSTEP_OPERATION(float, __fdiv, div, _f, (float x, float y), x, y)
__LOCKSTEP_OPERATION(float, __frcp, div, _f, (float x), 1, x)
__LOCKSTEP_OPERATION(float, __fsqrt, sqrt, _f, (float x), x)
__LOCKSTEP_OPERATION(float, __fmaf, fma, _f, (float x, float y, float z), x, y, z)
#define __LOCKSTEP_PAIRS(suffix, ...)                                        \
  __LOCKSTEP_DEVICE float2 __fadd2_##suffix(float2 a, float2 b) {            \
    return {__fadd_##suffix(a.x, b.x), __fadd_##suffix(a.y, b.y)};           \
  }                                                                          \
  __LOCKSTEP_DEVICE float2 __fmul2_##suffix(float2 a, float2 b) {            \
    return {__fmul_##suffix(a.x, b.x), __fmul_##suffix(a.y, b.y)};           \
  }                                                                          \
  __LOCKSTEP_DEVICE float2 __ffma2_##suffix(float2 a, float2 b, float2 c) {  \
    return {__fmaf_##suffix(a.x, b.x, c.x), __fmaf_##suffix(a.y, b.y, c.y)}; \
  }
__LOCKSTEP_ROUNDING_MODES(__LOCKSTEP_PAIRS, )
#undef __LOCKSTEP_PAIRS
__LOCKSTEP_OPERATION(double, __dadd, add, _d, (double x, double y), x, y)
__LOCKSTEP_OPERATION(double, __dsub, add, _d, (double x, double y), x, -y)
__LOCKSTEP_OPERATION(double, __dmul, mul, _d, (double x, double y), x, y)
__LOCKSTEP_OPERATION(double, __ddiv, div, _d, (double x, double y), x, y)
__LOCKSTEP_OPERATION(double, __drcp, div, _d, (double x), 1, x)
__LOCKSTEP_OPERATION(double, __dsqrt, sqrt, _d, (double x), x)
__LOCKSTEP_OPERATION(double, __fma, fma, _d, (double x, double y, double z), x, y, z)
#ifdef __LOCKSTEP_AMDGCN__
__LOCKSTEP_OPERATION(float, __fmaf_ieee, fma, _f, (float x, float y, float z), x, y, z)
#else
// As assembly, these keep subnormal numbers under -ftz=true too.
#define __LOCKSTEP_IEEE_FMA(suffix, modifier)                                \
  __LOCKSTEP_DEVICE float __fmaf_ieee_##suffix(float x, float y, float z) {  \
    asm("fma." #modifier ".f32 %0, %0, %1, %2;" : "+f"(x) : "f"(y), "f"(z)); \
    return x;                                                                \
  }
__LOCKSTEP_IEEE_FMA(rn, rn)
__LOCKSTEP_IEEE_FMA(rz, rz)
__LOCKSTEP_IEEE_FMA(ru, rp)
__LOCKSTEP_IEEE_FMA(rd, rm)
#undef __LOCKSTEP_IEEE_FMA
#endif
#undef __LOCKSTEP_OPERATION
#undef __LOCKSTEP_ROUNDED

__LOCKSTEP_DEVICE float __frsqrt_rn(float x) { return float(1 / __builtin_sqrt(x)); }
__LOCKSTEP_DEVICE float __saturatef(float x) { return x > 0 ? (x < 1 ? x : 1) : 0; }

__LOCKSTEP_DEVICE float __fdividef(float x, float y) { return __lockstep::approximateDivide(x, y); }
// Without the second part of its factor, each would miss CUDA's bound for a few arguments.
__LOCKSTEP_DEVICE float __expf(float x) {
  return __lockstep::approximateExp2(__builtin_fmaf(x, 1.44269504f, x * 1.9259630e-08f));
}
__LOCKSTEP_DEVICE float __exp10f(float x) {
  return __lockstep::approximateExp2(__builtin_fmaf(x, 3.32192809f, x * 7.0595370e-08f));
}
__LOCKSTEP_DEVICE float __log2f(float x) { return __lockstep::approximateLog2(x); }
__LOCKSTEP_DEVICE float __logf(float x) { return __log2f(x) * 0.693147181f; }
__LOCKSTEP_DEVICE float __log10f(float x) { return __log2f(x) * 0.301029996f; }
__LOCKSTEP_DEVICE float __powf(float x, float y) {
  return __lockstep::approximateExp2(y * __log2f(x));
}
__LOCKSTEP_DEVICE float __sinf(float x) { return __lockstep::approximateSin(x); }
__LOCKSTEP_DEVICE float __cosf(float x) { return __lockstep::approximateCos(x); }
__LOCKSTEP_DEVICE float __tanf(float x) { return __fdividef(__sinf(x), __cosf(x)); }
__LOCKSTEP_DEVICE float __tanhf(float x) {
#if __LOCKSTEP_SM_AT_LEAST(75)
  asm("tanh.approx.f32 %0, %0;" : "+f"(x));
  return x;
#else
  return __lockstep_tanhf(x);
#endif
}
__LOCKSTEP_DEVICE void __sincosf(float x, float* sine, float* cosine) {
  *sine = __sinf(x);
  *cosine = __cosf(x);
}
