// The built-in vector types and dim3, for C and C++.
#ifndef __VECTOR_TYPES_H__
#define __VECTOR_TYPES_H__

#include "host_defines.h"

// X(name, element type) for each family of vectors.
#define __LOCKSTEP_VECTOR_FAMILIES(X) \
  X(char, signed char)                \
  X(uchar, unsigned char)             \
  X(short, short)                     \
  X(ushort, unsigned short)           \
  X(int, int)                         \
  X(uint, unsigned int)               \
  X(float, float)                     \
  __LOCKSTEP_WIDE_VECTOR_FAMILIES(X)

#define __LOCKSTEP_WIDE_VECTOR_FAMILIES(X) \
  X(long, long)                            \
  X(ulong, unsigned long)                  \
  X(longlong, long long)                   \
  X(ulonglong, unsigned long long)         \
  X(double, double)

#define __LOCKSTEP_VECTOR(name, alignment, members) \
  typedef struct __align__(alignment) name {        \
    members;                                        \
  } name;

// Vectors of two and four are aligned to their size, up to 16 bytes.
#define __LOCKSTEP_VECTORS(name, T)                    \
  __LOCKSTEP_VECTOR(name##1, sizeof(T), T x)           \
  __LOCKSTEP_VECTOR(name##2, 2 * sizeof(T), T x; T y)  \
  __LOCKSTEP_VECTOR(name##3, sizeof(T), T x; T y; T z) \
  __LOCKSTEP_VECTOR(name##4, (sizeof(T) < 4 ? 4 * sizeof(T) : 16), T x; T y; T z; T w)

#define __LOCKSTEP_ALIGNED_VECTORS(name, T)              \
  __LOCKSTEP_VECTOR(name##4_16a, 16, T x; T y; T z; T w) \
  __LOCKSTEP_VECTOR(name##4_32a, 32, T x; T y; T z; T w)

__LOCKSTEP_VECTOR_FAMILIES(__LOCKSTEP_VECTORS)
__LOCKSTEP_WIDE_VECTOR_FAMILIES(__LOCKSTEP_ALIGNED_VECTORS)

#undef __LOCKSTEP_VECTOR
#undef __LOCKSTEP_VECTORS
#undef __LOCKSTEP_ALIGNED_VECTORS

typedef struct dim3 {
  unsigned int x, y, z;
#ifdef __cplusplus
  __host__ __device__ constexpr dim3(unsigned int vx = 1, unsigned int vy = 1, unsigned int vz = 1)
      : x(vx), y(vy), z(vz) {}
  __host__ __device__ constexpr dim3(uint3 v) : x(v.x), y(v.y), z(v.z) {}
  __host__ __device__ constexpr operator uint3() const { return uint3{x, y, z}; }
#endif
} dim3;

#endif
