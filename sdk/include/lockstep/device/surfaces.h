// Reads and writes of surface objects. x counts bytes.
#pragma once

#include "config.h"

namespace __lockstep {

// With the values of the APIs' boundary modes.
constexpr int kBoundaryZero = 0, kBoundaryClamp = 1, kBoundaryTrap = 2;

// In a surface instruction, %0 to %3 are words of data, %4 is the data if it is narrower, %5 is the
// object and the coordinates follow.
#ifdef __LOCKSTEP_AMDGCN__
#define __LOCKSTEP_SUST(form, data, vector)
#define __LOCKSTEP_SULD(form, data, vector)
#else
#define __LOCKSTEP_SUST(form, data, vector)                                                    \
  asm volatile("sust.b." form " [%5, " vector "], " data ";" ::"r"(words[0]), "r"(words[1]),   \
               "r"(words[2]), "r"(words[3]), "h"(narrow), "l"(surface), "r"(a), "r"(b), "r"(c) \
               : "memory")
#define __LOCKSTEP_SULD(form, data, vector)                                                   \
  asm volatile("suld.b." form " " data ", [%5, " vector "];"                                  \
               : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]), "=h"(narrow) \
               : "l"(surface), "r"(a), "r"(b), "r"(c)                                         \
               : "memory")
#endif

#define __LOCKSTEP_BY_MODE(access, form, data, vector) \
  if (mode == __lockstep::kBoundaryZero) {             \
    access(form ".zero", data, vector);                \
  } else if (mode == __lockstep::kBoundaryClamp) {     \
    access(form ".clamp", data, vector);               \
  } else {                                             \
    access(form ".trap", data, vector);                \
  }

#define __LOCKSTEP_BY_SIZE(access, geometry, vector)                                   \
  static_assert(kHasTextures<_T>, "lockstep has surfaces on NVIDIA targets only");     \
  static_assert(16 % sizeof(_T) == 0, "a surface element has 1, 2, 4, 8 or 16 bytes"); \
  if constexpr (sizeof(_T) == 1) {                                                     \
    __LOCKSTEP_BY_MODE(access, geometry ".b8", "{%4}", vector)                         \
  } else if constexpr (sizeof(_T) == 2) {                                              \
    __LOCKSTEP_BY_MODE(access, geometry ".b16", "{%4}", vector)                        \
  } else if constexpr (sizeof(_T) == 4) {                                              \
    __LOCKSTEP_BY_MODE(access, geometry ".b32", "{%0}", vector)                        \
  } else if constexpr (sizeof(_T) == 8) {                                              \
    __LOCKSTEP_BY_MODE(access, geometry ".v2.b32", "{%0,%1}", vector)                  \
  } else {                                                                             \
    __LOCKSTEP_BY_MODE(access, geometry ".v4.b32", "{%0,%1,%2,%3}", vector)            \
  }

#define __LOCKSTEP_SURFACE_GEOMETRY(name, geometry, vector) \
  struct name {                                             \
    __lockstep::u64 surface;                                \
    int mode;                                               \
    int a, b = 0, c = 0;                                    \
                                                            \
    template <class _T>                                     \
    __LOCKSTEP_DEVICE void write(const _T& value) const {   \
      u32 words[4] = {};                                    \
      __builtin_memcpy(words, &value, sizeof value);        \
      [[maybe_unused]] const u16 narrow = u16(words[0]);    \
      __LOCKSTEP_BY_SIZE(__LOCKSTEP_SUST, geometry, vector) \
    }                                                       \
                                                            \
    template <class _T>                                     \
    __LOCKSTEP_DEVICE _T read() const {                     \
      u32 words[4] = {};                                    \
      u16 narrow = 0;                                       \
      __LOCKSTEP_BY_SIZE(__LOCKSTEP_SULD, geometry, vector) \
      if (sizeof(_T) < 4) words[0] = narrow;                \
      _T value;                                             \
      __builtin_memcpy(&value, words, sizeof value);        \
      return value;                                         \
    }                                                       \
  };

__LOCKSTEP_SURFACE_GEOMETRY(InRow, "1d", "{%6}")
__LOCKSTEP_SURFACE_GEOMETRY(InPlane, "2d", "{%6,%7}")
__LOCKSTEP_SURFACE_GEOMETRY(InVolume, "3d", "{%6,%7,%8,%8}")
__LOCKSTEP_SURFACE_GEOMETRY(InLayeredRow, "a1d", "{%6,%7}")
__LOCKSTEP_SURFACE_GEOMETRY(InLayeredPlane, "a2d", "{%6,%7,%8,%8}")

#undef __LOCKSTEP_SURFACE_GEOMETRY
#undef __LOCKSTEP_BY_SIZE
#undef __LOCKSTEP_BY_MODE
#undef __LOCKSTEP_SULD
#undef __LOCKSTEP_SUST

}  // namespace __lockstep

#define __LOCKSTEP_LIST(...) __VA_ARGS__
#define __LOCKSTEP_MODE int mode = __lockstep::kBoundaryTrap

#define __LOCKSTEP_SURFACE(name, Place, parameters, coordinates)                       \
  template <class _T>                                                                  \
  __LOCKSTEP_DEVICE _T name##read(__lockstep::u64 surface, __LOCKSTEP_LIST parameters, \
                                  __LOCKSTEP_MODE) {                                   \
    return __lockstep::Place{surface, mode, __LOCKSTEP_LIST coordinates}.read<_T>();   \
  }                                                                                    \
  template <class _T>                                                                  \
  __LOCKSTEP_DEVICE void name##read(_T* value, __lockstep::u64 surface,                \
                                    __LOCKSTEP_LIST parameters, __LOCKSTEP_MODE) {     \
    *value = __lockstep::Place{surface, mode, __LOCKSTEP_LIST coordinates}.read<_T>(); \
  }                                                                                    \
  template <class _T>                                                                  \
  __LOCKSTEP_DEVICE void name##write(_T value, __lockstep::u64 surface,                \
                                     __LOCKSTEP_LIST parameters, __LOCKSTEP_MODE) {    \
    __lockstep::Place{surface, mode, __LOCKSTEP_LIST coordinates}.write(value);        \
  }

__LOCKSTEP_SURFACE(surf1D, InRow, (int x), (x))
__LOCKSTEP_SURFACE(surf2D, InPlane, (int x, int y), (x, y))
__LOCKSTEP_SURFACE(surf3D, InVolume, (int x, int y, int z), (x, y, z))
__LOCKSTEP_SURFACE(surf1DLayered, InLayeredRow, (int x, int layer), (layer, x))
__LOCKSTEP_SURFACE(surf2DLayered, InLayeredPlane, (int x, int y, int layer), (layer, x, y))
__LOCKSTEP_SURFACE(surfCubemap, InLayeredPlane, (int x, int y, int face), (face, x, y))
__LOCKSTEP_SURFACE(surfCubemapLayered, InLayeredPlane, (int x, int y, int face), (face, x, y))

#undef __LOCKSTEP_SURFACE
#undef __LOCKSTEP_MODE
#undef __LOCKSTEP_LIST
