// min and max, for host and device.
#pragma once

#include "config.h"

#define __LOCKSTEP_MIN_MAX(prefix, R, A, B)                                      \
  __LOCKSTEP_HOST_DEVICE R prefix##min(A a, B b) { return (R)a < (R)b ? a : b; } \
  __LOCKSTEP_HOST_DEVICE R prefix##max(A a, B b) { return (R)a > (R)b ? a : b; }

// A signed and an unsigned argument are compared as unsigned.
#define __LOCKSTEP_INTEGER_MIN_MAX(T)                      \
  __LOCKSTEP_MIN_MAX(, T, T, T)                            \
  __LOCKSTEP_MIN_MAX(, unsigned T, unsigned T, unsigned T) \
  __LOCKSTEP_MIN_MAX(, unsigned T, T, unsigned T)          \
  __LOCKSTEP_MIN_MAX(, unsigned T, unsigned T, T)

#define __LOCKSTEP_FLOAT_MIN_MAX(R, f, A, B)                                 \
  __LOCKSTEP_HOST_DEVICE R min(A a, B b) { return __builtin_fmin##f(a, b); } \
  __LOCKSTEP_HOST_DEVICE R max(A a, B b) { return __builtin_fmax##f(a, b); }

__LOCKSTEP_INTEGER_MIN_MAX(int)
__LOCKSTEP_INTEGER_MIN_MAX(long)
__LOCKSTEP_INTEGER_MIN_MAX(long long)
__LOCKSTEP_MIN_MAX(u, unsigned, unsigned, unsigned)
__LOCKSTEP_MIN_MAX(ll, long long, long long, long long)
__LOCKSTEP_MIN_MAX(ull, unsigned long long, unsigned long long, unsigned long long)
__LOCKSTEP_FLOAT_MIN_MAX(float, f, float, float)
__LOCKSTEP_FLOAT_MIN_MAX(double, , double, double)
__LOCKSTEP_FLOAT_MIN_MAX(double, , float, double)
__LOCKSTEP_FLOAT_MIN_MAX(double, , double, float)

#undef __LOCKSTEP_MIN_MAX
#undef __LOCKSTEP_INTEGER_MIN_MAX
#undef __LOCKSTEP_FLOAT_MIN_MAX
