// The names of NVIDIA's libdevice, which code from other compilers calls.
#include "library.h"
#include "lockstep/device/conversions.h"
#include "lockstep/device/integer.h"
#include "lockstep/device/libc.h"
#include "lockstep/device/math.h"
#include "lockstep/device/min_max.h"

using __lockstep::i64;
using __lockstep::u32;
using __lockstep::u64;

#define MATH(R, name, parameters, arguments) \
  EXPORT R __nv_##name parameters { return name arguments; }
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_BUILT_IN_MATH, MATH)
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_REPLACEABLE_MATH, MATH)
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_LIBRARY_MATH, MATH)

#define FAST(R, name, parameters, arguments) \
  EXPORT R __nv_fast_##name parameters { return __##name arguments; }
__LOCKSTEP_REPLACEABLE_MATH(FAST, float, f)
__LOCKSTEP_BINARY(FAST, float, fdividef)

EXPORT __lockstep::u16 __nv_float2half_rn(float x) {
  return __builtin_bit_cast(__lockstep::u16, _Float16(x));
}
EXPORT float __nv_half2float(__lockstep::u16 bits) { return __builtin_bit_cast(_Float16, bits); }
// The reciprocal of the high word, as a high word.
EXPORT double __nv_rcp64h(double x) {
  return __hiloint2double(__double2hiint(1 / __hiloint2double(__double2hiint(x), 0)), 0);
}

#define FORWARD(name, target, parameters, ...) \
  EXPORT auto __nv_##name parameters->decltype(target(__VA_ARGS__)) { return target(__VA_ARGS__); }
#define ONE(name, T) FORWARD(name, __##name, (T x), x)
#define TWO(name, T) FORWARD(name, __##name, (T x, T y), x, y)
#define THREE(name, T) FORWARD(name, __##name, (T x, T y, T z), x, y, z)
#define IN_MODE(suffix, mode, arity, name, T) arity(name##_##suffix, T)
#define ROUNDED(...) __LOCKSTEP_ROUNDING_MODES(IN_MODE, __VA_ARGS__)

// clang-format off
ROUNDED(TWO, fadd, float)          ROUNDED(TWO, dadd, double)
ROUNDED(TWO, fsub, float)          ROUNDED(TWO, dsub, double)
ROUNDED(TWO, fmul, float)          ROUNDED(TWO, dmul, double)
ROUNDED(TWO, fdiv, float)          ROUNDED(TWO, ddiv, double)
ROUNDED(ONE, frcp, float)          ROUNDED(ONE, drcp, double)
ROUNDED(ONE, fsqrt, float)         ROUNDED(ONE, dsqrt, double)
ROUNDED(THREE, fmaf, float)        ROUNDED(THREE, fma, double)
ROUNDED(THREE, fmaf_ieee, float)   ROUNDED(ONE, double2float, double)
ROUNDED(ONE, float2int, float)     ROUNDED(ONE, double2int, double)
ROUNDED(ONE, float2uint, float)    ROUNDED(ONE, double2uint, double)
ROUNDED(ONE, float2ll, float)      ROUNDED(ONE, double2ll, double)
ROUNDED(ONE, float2ull, float)     ROUNDED(ONE, double2ull, double)
ROUNDED(ONE, int2float, int)       ROUNDED(ONE, uint2float, u32)
ROUNDED(ONE, ll2float, i64)        ROUNDED(ONE, ull2float, u64)
ROUNDED(ONE, ll2double, i64)       ROUNDED(ONE, ull2double, u64)

ONE(int2double_rn, int)            ONE(uint2double_rn, u32)
ONE(frsqrt_rn, float)              ONE(saturatef, float)
ONE(float_as_int, float)           ONE(int_as_float, int)
ONE(float_as_uint, float)          ONE(uint_as_float, u32)
ONE(double_as_longlong, double)    ONE(longlong_as_double, i64)
ONE(double2hiint, double)          ONE(double2loint, double)
TWO(hiloint2double, int)

ONE(popc, u32)                     ONE(popcll, u64)
ONE(clz, int)                      ONE(clzll, i64)
ONE(ffs, int)                      ONE(ffsll, i64)
ONE(brev, u32)                     ONE(brevll, u64)
TWO(mul24, int)                    TWO(umul24, u32)
TWO(mulhi, int)                    TWO(umulhi, u32)
TWO(mul64hi, i64)                  TWO(umul64hi, u64)
TWO(hadd, int)                     TWO(uhadd, u32)
TWO(rhadd, int)                    TWO(urhadd, u32)
THREE(sad, int)                    THREE(usad, u32)
THREE(byte_perm, u32)

__LOCKSTEP_UNARY(MATH, int, abs)      __LOCKSTEP_UNARY(MATH, i64, llabs)
__LOCKSTEP_BINARY(MATH, int, min)     __LOCKSTEP_BINARY(MATH, int, max)
__LOCKSTEP_BINARY(MATH, u32, umin)    __LOCKSTEP_BINARY(MATH, u32, umax)
__LOCKSTEP_BINARY(MATH, i64, llmin)   __LOCKSTEP_BINARY(MATH, i64, llmax)
__LOCKSTEP_BINARY(MATH, u64, ullmin)  __LOCKSTEP_BINARY(MATH, u64, ullmax)

ONE(isnanf, float)                 FORWARD(isnand, __isnan, (double x), x)
ONE(isinff, float)                 FORWARD(isinfd, __isinf, (double x), x)
ONE(finitef, float)                FORWARD(isfinited, __finite, (double x), x)
ONE(signbitf, float)               FORWARD(signbitd, __signbit, (double x), x)
    // clang-format on
