// make_float4 and its kin, for C and C++.
#ifndef __VECTOR_FUNCTIONS_H__
#define __VECTOR_FUNCTIONS_H__

#include "vector_types.h"

#define __LOCKSTEP_MAKE(name, parameters, ...)                               \
  static __LOCKSTEP_INLINE __host__ __device__ name make_##name parameters { \
    name vector = {__VA_ARGS__};                                             \
    return vector;                                                           \
  }

#define __LOCKSTEP_MAKERS(name, T)                   \
  __LOCKSTEP_MAKE(name##1, (T x), x)                 \
  __LOCKSTEP_MAKE(name##2, (T x, T y), x, y)         \
  __LOCKSTEP_MAKE(name##3, (T x, T y, T z), x, y, z) \
  __LOCKSTEP_MAKE(name##4, (T x, T y, T z, T w), x, y, z, w)

#define __LOCKSTEP_ALIGNED_MAKERS(name, T)                       \
  __LOCKSTEP_MAKE(name##4_16a, (T x, T y, T z, T w), x, y, z, w) \
  __LOCKSTEP_MAKE(name##4_32a, (T x, T y, T z, T w), x, y, z, w)

__LOCKSTEP_VECTOR_FAMILIES(__LOCKSTEP_MAKERS)
__LOCKSTEP_WIDE_VECTOR_FAMILIES(__LOCKSTEP_ALIGNED_MAKERS)

#undef __LOCKSTEP_MAKE
#undef __LOCKSTEP_MAKERS
#undef __LOCKSTEP_ALIGNED_MAKERS

#endif
