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

#if defined(__LOCKSTEP_HIP_SOURCE__) && defined(__cplusplus)

namespace __lockstep {
// The value for all elements. It takes up the one conversion that C++ allows, so a scalar can
// initialise a vector but never turns into one unasked.
template <class _T>
struct EveryElement {
  __LOCKSTEP_INLINE __host__ __device__ constexpr EveryElement(_T given) : value(given) {}
  _T value;
};
}  // namespace __lockstep

#define __LOCKSTEP_CONSTRUCTOR __LOCKSTEP_INLINE __host__ __device__ constexpr
#define __LOCKSTEP_FILL(name, T, ...) \
  name() = default;                   \
  __LOCKSTEP_CONSTRUCTOR name(__lockstep::EveryElement<T> all) : __VA_ARGS__ {}
#define __LOCKSTEP_CONSTRUCTORS_1(name, T) __LOCKSTEP_FILL(name, T, x(all.value))
#define __LOCKSTEP_CONSTRUCTORS_2(name, T)     \
  __LOCKSTEP_FILL(name, T, x(all.value), y(x)) \
  __LOCKSTEP_CONSTRUCTOR name(T vx, T vy) : x(vx), y(vy) {}
#define __LOCKSTEP_CONSTRUCTORS_3(name, T)           \
  __LOCKSTEP_FILL(name, T, x(all.value), y(x), z(x)) \
  __LOCKSTEP_CONSTRUCTOR name(T vx, T vy, T vz) : x(vx), y(vy), z(vz) {}
#define __LOCKSTEP_CONSTRUCTORS_4(name, T)                 \
  __LOCKSTEP_FILL(name, T, x(all.value), y(x), z(x), w(x)) \
  __LOCKSTEP_CONSTRUCTOR name(T vx, T vy, T vz, T vw) : x(vx), y(vy), z(vz), w(vw) {}
#define __LOCKSTEP_CONSTRUCTORS(count, name, T) __LOCKSTEP_CONSTRUCTORS_##count(name, T)

#else
// CUDA's vectors are plain structures.
#define __LOCKSTEP_CONSTRUCTORS(count, name, T)
#endif

#define __LOCKSTEP_VECTOR(name, alignment, members) \
  typedef struct __align__(alignment) name {        \
    members                                         \
  } name;

// Vectors of two and four are aligned to their size, up to 16 bytes.
#define __LOCKSTEP_VECTORS(name, T)                                                            \
  __LOCKSTEP_VECTOR(name##1, sizeof(T), T x; __LOCKSTEP_CONSTRUCTORS(1, name##1, T))           \
  __LOCKSTEP_VECTOR(name##2, 2 * sizeof(T), T x; T y; __LOCKSTEP_CONSTRUCTORS(2, name##2, T))  \
  __LOCKSTEP_VECTOR(name##3, sizeof(T), T x; T y; T z; __LOCKSTEP_CONSTRUCTORS(3, name##3, T)) \
  __LOCKSTEP_VECTOR(name##4, (sizeof(T) < 4 ? 4 * sizeof(T) : 16), T x; T y; T z; T w;         \
                    __LOCKSTEP_CONSTRUCTORS(4, name##4, T))

#define __LOCKSTEP_ALIGNED_VECTORS(name, T)               \
  __LOCKSTEP_VECTOR(name##4_16a, 16, T x; T y; T z; T w;) \
  __LOCKSTEP_VECTOR(name##4_32a, 32, T x; T y; T z; T w;)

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
