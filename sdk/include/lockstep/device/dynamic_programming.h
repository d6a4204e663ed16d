// The DPX intrinsics: fused minima and maxima of words, or of the halves of words.
#pragma once

#include "min_max.h"
#include "packed.h"

// The relu forms also take the maximum with zero.
#define __LOCKSTEP_DPX(name, type, T, extreme, add)                                             \
  __LOCKSTEP_DEVICE T __vi##name##3_##type(T a, T b, T c) { return extreme(extreme(a, b), c); } \
  __LOCKSTEP_DEVICE T __viadd##name##_##type(T a, T b, T c) { return extreme(T(add), c); }
#define __LOCKSTEP_DPX_RELU(name, type, T, extreme, greatest)                                     \
  __LOCKSTEP_DEVICE T __vi##name##_##type##_relu(T a, T b) { return greatest(extreme(a, b), 0); } \
  __LOCKSTEP_DEVICE T __vi##name##3_##type##_relu(T a, T b, T c) {                                \
    return greatest(__vi##name##3_##type(a, b, c), 0);                                            \
  }                                                                                               \
  __LOCKSTEP_DEVICE T __viadd##name##_##type##_relu(T a, T b, T c) {                              \
    return greatest(__viadd##name##_##type(a, b, c), 0);                                          \
  }

// These also say whether the first argument was chosen.
#define __LOCKSTEP_DPX_WITH_CHOICE(name, sign, T)                                           \
  __LOCKSTEP_DEVICE T __vib##name##_##sign##32(T a, T b, bool* first) {                     \
    *first = name(a, b) == a;                                                               \
    return name(a, b);                                                                      \
  }                                                                                         \
  __LOCKSTEP_DEVICE unsigned __vib##name##_##sign##16x2(unsigned a, unsigned b, bool* high, \
                                                        bool* low) {                        \
    unsigned result = __v##name##sign##2(a, b);                                             \
    *high = (result ^ a) >> 16 == 0;                                                        \
    *low = (result ^ a) << 16 == 0;                                                         \
    return result;                                                                          \
  }

#define __LOCKSTEP_DPX_FAMILY(name)                                   \
  __LOCKSTEP_DPX(name, s32, int, name, unsigned(a) + b)               \
  __LOCKSTEP_DPX(name, u32, unsigned, name, a + b)                    \
  __LOCKSTEP_DPX(name, s16x2, unsigned, __v##name##s2, __vadd2(a, b)) \
  __LOCKSTEP_DPX(name, u16x2, unsigned, __v##name##u2, __vadd2(a, b)) \
  __LOCKSTEP_DPX_RELU(name, s32, int, name, max)                      \
  __LOCKSTEP_DPX_RELU(name, s16x2, unsigned, __v##name##s2, __vmaxs2) \
  __LOCKSTEP_DPX_WITH_CHOICE(name, s, int)                            \
  __LOCKSTEP_DPX_WITH_CHOICE(name, u, unsigned)
__LOCKSTEP_DPX_FAMILY(min)
__LOCKSTEP_DPX_FAMILY(max)

#undef __LOCKSTEP_DPX
#undef __LOCKSTEP_DPX_RELU
#undef __LOCKSTEP_DPX_WITH_CHOICE
#undef __LOCKSTEP_DPX_FAMILY
