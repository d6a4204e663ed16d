// The DPX intrinsics, for host and device: fused minima and maxima of words, or of their halves.
#pragma once

#include "packed.h"

namespace __lockstep {

// Each element of a word is compared alone. Sums wrap.
template <class _Element, bool _Greatest>
struct Extreme {
  static __LOCKSTEP_HOST_DEVICE u32 of(u32 x, u32 y) {
    return mapElements<_Element>(x, y, [](int a, int b) __attribute__((always_inline, nodebug)) {
      return (_Element(a) > _Element(b)) == _Greatest ? a : b;
    });
  }
  static __LOCKSTEP_HOST_DEVICE u32 ofSum(u32 x, u32 y, u32 z) {
    return of(mapElements<_Element>(
                  x, y, [](u32 a, u32 b) __attribute__((always_inline, nodebug)) { return a + b; }),
              z);
  }
};

}  // namespace __lockstep

#define __API __LOCKSTEP_HOST_DEVICE
#define __EXTREME(Element, greatest) __lockstep::Extreme<Element, greatest>

#define __PLAIN(name, greatest, type, T, Element)                                       \
  __API T __vi##name##3_##type(T a, T b, T c) {                                         \
    return __EXTREME(Element, greatest)::of(__EXTREME(Element, greatest)::of(a, b), c); \
  }                                                                                     \
  __API T __viadd##name##_##type(T a, T b, T c) {                                       \
    return __EXTREME(Element, greatest)::ofSum(a, b, c);                                \
  }

// These also take the maximum with zero.
#define __RELU(name, greatest, type, T, Element)                                    \
  __API T __vi##name##_##type##_relu(T a, T b) {                                    \
    return __EXTREME(Element, true)::of(__EXTREME(Element, greatest)::of(a, b), 0); \
  }                                                                                 \
  __API T __vi##name##3_##type##_relu(T a, T b, T c) {                              \
    return __EXTREME(Element, true)::of(__vi##name##3_##type(a, b, c), 0);          \
  }                                                                                 \
  __API T __viadd##name##_##type##_relu(T a, T b, T c) {                            \
    return __EXTREME(Element, true)::of(__viadd##name##_##type(a, b, c), 0);        \
  }

// These also say whether the first argument was chosen.
#define __WITH_CHOICE(name, greatest, letter, sign)                                            \
  __API sign int __vib##name##_##letter##32(sign int a, sign int b, bool* first) {             \
    const sign int result = __EXTREME(sign int, greatest)::of(a, b);                           \
    *first = result == a;                                                                      \
    return result;                                                                             \
  }                                                                                            \
  __API unsigned __vib##name##_##letter##16x2(unsigned a, unsigned b, bool* high, bool* low) { \
    const unsigned result = __EXTREME(sign short, greatest)::of(a, b);                         \
    *high = (result ^ a) >> 16 == 0;                                                           \
    *low = (result ^ a) << 16 == 0;                                                            \
    return result;                                                                             \
  }

#define __FAMILY(...)                                   \
  __PLAIN(__VA_ARGS__, s32, int, int)                   \
  __PLAIN(__VA_ARGS__, u32, unsigned, unsigned)         \
  __PLAIN(__VA_ARGS__, s16x2, unsigned, short)          \
  __PLAIN(__VA_ARGS__, u16x2, unsigned, unsigned short) \
  __RELU(__VA_ARGS__, s32, int, int)                    \
  __RELU(__VA_ARGS__, s16x2, unsigned, short)           \
  __WITH_CHOICE(__VA_ARGS__, s, signed)                 \
  __WITH_CHOICE(__VA_ARGS__, u, unsigned)
__FAMILY(min, false)
__FAMILY(max, true)

#undef __API
#undef __EXTREME
#undef __PLAIN
#undef __RELU
#undef __WITH_CHOICE
#undef __FAMILY
