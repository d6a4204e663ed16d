// Device overloads of the maths functions. The float overloads of <cmath> need nothing here: they
// are constexpr, so device code may call them, and the compiler sends them to the same library.
#pragma once

#include "float_intrinsics.h"
#include "math_library.h"

#define __LOCKSTEP_FORWARD(prefix, R, name, parameters, arguments) \
  __LOCKSTEP_DEVICE R name parameters noexcept { return prefix##name arguments; }
#define __LOCKSTEP_TO_BUILT_IN(...) __LOCKSTEP_FORWARD(__builtin_, __VA_ARGS__)
#define __LOCKSTEP_TO_LIBRARY(...) __LOCKSTEP_FORWARD(__lockstep_, __VA_ARGS__)
#define __LOCKSTEP_TO_INTRINSIC(...) __LOCKSTEP_FORWARD(__, __VA_ARGS__)

__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_BUILT_IN_MATH, __LOCKSTEP_TO_BUILT_IN)
__LOCKSTEP_BOTH_PRECISIONS(__LOCKSTEP_LIBRARY_MATH, __LOCKSTEP_TO_LIBRARY)
__LOCKSTEP_REPLACEABLE_MATH(__LOCKSTEP_TO_LIBRARY, double, )
#ifdef __LOCKSTEP_FAST_MATH__
__LOCKSTEP_REPLACEABLE_MATH(__LOCKSTEP_TO_INTRINSIC, float, f)
__LOCKSTEP_DEVICE float fdividef(float x, float y) { return __fdividef(x, y); }
#else
__LOCKSTEP_REPLACEABLE_MATH(__LOCKSTEP_TO_LIBRARY, float, f)
__LOCKSTEP_DEVICE float fdividef(float x, float y) { return x / y; }
#endif
__LOCKSTEP_DEVICE double fdivide(double x, double y) { return x / y; }

#undef __LOCKSTEP_FORWARD
#undef __LOCKSTEP_TO_BUILT_IN
#undef __LOCKSTEP_TO_LIBRARY
#undef __LOCKSTEP_TO_INTRINSIC

// The float overloads that <cmath> does not make constexpr.
#define __LOCKSTEP_FLOAT_OVERLOAD(R, name, parameters, arguments) \
  __LOCKSTEP_DEVICE R name parameters noexcept { return name##f arguments; }
__LOCKSTEP_FLOAT_OVERLOAD(float, frexp, (float x, int* exponent), (x, exponent))
__LOCKSTEP_FLOAT_OVERLOAD(float, modf, (float x, float* whole), (x, whole))
__LOCKSTEP_FLOAT_OVERLOAD(float, remquo, (float x, float y, int* quotient), (x, y, quotient))
#undef __LOCKSTEP_FLOAT_OVERLOAD

__LOCKSTEP_DEVICE int __isnan(double x) { return __builtin_isnan(x); }
__LOCKSTEP_DEVICE int __isnanf(float x) { return __builtin_isnan(x); }
__LOCKSTEP_DEVICE int __isinf(double x) { return __builtin_isinf(x); }
__LOCKSTEP_DEVICE int __isinff(float x) { return __builtin_isinf(x); }
__LOCKSTEP_DEVICE int __finite(double x) { return __builtin_isfinite(x); }
__LOCKSTEP_DEVICE int __finitef(float x) { return __builtin_isfinite(x); }
__LOCKSTEP_DEVICE int __signbit(double x) { return __builtin_signbit(x); }
__LOCKSTEP_DEVICE int __signbitf(float x) { return __builtin_signbit(x); }
