// Operations on the bytes or halves of a word: the SIMD and dot-product intrinsics.
#pragma once

#include "../../vector_types.h"
#include "config.h"

namespace __lockstep {

// The element of a word at a bit position, extended as its type says.
template <class _Element>
__LOCKSTEP_HOST_DEVICE int element(u32 word, int position) {
  return _Element(word >> position);
}

__LOCKSTEP_DEVICE int magnitude(int x) { return x < 0 ? -x : x; }

template <class _Element>
__LOCKSTEP_DEVICE int saturated(int x) {
  constexpr int kValues = 1 << 8 * sizeof(_Element);
  constexpr int kLowest = _Element(-1) < 0 ? -kValues / 2 : 0, kHighest = kLowest + kValues - 1;
  return x < kLowest ? kLowest : x > kHighest ? kHighest : x;
}

template <class _Element, class _Operation>
__LOCKSTEP_HOST_DEVICE u32 mapElements(u32 x, u32 y, _Operation operation) {
  constexpr int kBits = 8 * sizeof(_Element);
  u32 result = 0;
#pragma unroll
  for (int at = 0; at < 32; at += kBits) {
    u32 value = operation(element<_Element>(x, at), element<_Element>(y, at));
    result |= (value & ~0u >> (32 - kBits)) << at;
  }
  return result;
}

template <class _Element>
__LOCKSTEP_DEVICE u32 sumOfDifferences(u32 x, u32 y) {
  u32 sum = 0;
#pragma unroll
  for (int at = 0; at < 32; at += 8 * sizeof(_Element)) {
    sum += magnitude(element<_Element>(x, at) - element<_Element>(y, at));
  }
  return sum;
}

// Adds the products of x's elements and the low bytes of y.
template <class _Element, class _Byte>
__LOCKSTEP_DEVICE u32 dotProduct(u32 x, u32 y, u32 sum) {
#pragma unroll
  for (int i = 0; i < 4 / int(sizeof(_Element)); ++i) {
    sum += element<_Element>(x, 8 * sizeof(_Element) * i) * element<_Byte>(y, 8 * i);
  }
  return sum;
}

}  // namespace __lockstep

// The expression sees the elements a and b, and their type Element.
#define __LOCKSTEP_MAP(name, T, parameters, second, expression)                                \
  __LOCKSTEP_DEVICE unsigned name parameters {                                                 \
    using namespace __lockstep;                                                                \
    using Element = T;                                                                         \
    return mapElements<Element>(                                                               \
        x, second,                                                                             \
        [](int a, int b) __attribute__((always_inline, nodebug)) { return int(expression); }); \
  }
#define __LOCKSTEP_UNARY_MAP(name, expression)                \
  __LOCKSTEP_MAP(name##2, short, (unsigned x), 0, expression) \
  __LOCKSTEP_MAP(name##4, signed char, (unsigned x), 0, expression)
#define __LOCKSTEP_BINARY_MAP(name, sign, expression)                          \
  __LOCKSTEP_MAP(name##2, sign short, (unsigned x, unsigned y), y, expression) \
  __LOCKSTEP_MAP(name##4, sign char, (unsigned x, unsigned y), y, expression)
#define __LOCKSTEP_BOTH_SIGNS(name, expression)      \
  __LOCKSTEP_BINARY_MAP(name##s, signed, expression) \
  __LOCKSTEP_BINARY_MAP(name##u, unsigned, expression)
#define __LOCKSTEP_ORDERING(name, comparison)           \
  __LOCKSTEP_BOTH_SIGNS(__vcmp##name, -int(comparison)) \
  __LOCKSTEP_BOTH_SIGNS(__vset##name, comparison)

// clang-format off
__LOCKSTEP_UNARY_MAP(__vabs, magnitude(a))
__LOCKSTEP_UNARY_MAP(__vabsss, saturated<Element>(magnitude(a)))
__LOCKSTEP_UNARY_MAP(__vneg, -a)
__LOCKSTEP_UNARY_MAP(__vnegss, saturated<Element>(-a))
__LOCKSTEP_BINARY_MAP(__vadd, unsigned, a + b)
__LOCKSTEP_BINARY_MAP(__vaddss, signed, saturated<Element>(a + b))
__LOCKSTEP_BINARY_MAP(__vaddus, unsigned, saturated<Element>(a + b))
__LOCKSTEP_BINARY_MAP(__vsub, unsigned, a - b)
__LOCKSTEP_BINARY_MAP(__vsubss, signed, saturated<Element>(a - b))
__LOCKSTEP_BINARY_MAP(__vsubus, unsigned, saturated<Element>(a - b))
__LOCKSTEP_BINARY_MAP(__vhaddu, unsigned, (a + b) >> 1)
__LOCKSTEP_BINARY_MAP(__vcmpeq, unsigned, -int(a == b))
__LOCKSTEP_BINARY_MAP(__vcmpne, unsigned, -int(a != b))
__LOCKSTEP_BINARY_MAP(__vseteq, unsigned, a == b)
__LOCKSTEP_BINARY_MAP(__vsetne, unsigned, a != b)
__LOCKSTEP_BOTH_SIGNS(__vabsdiff, magnitude(a - b))
__LOCKSTEP_BOTH_SIGNS(__vavg, (a + b + (a + b >= 0)) >> 1)
__LOCKSTEP_BOTH_SIGNS(__vmax, a > b ? a : b)
__LOCKSTEP_BOTH_SIGNS(__vmin, a < b ? a : b)
__LOCKSTEP_ORDERING(lt, a < b)
__LOCKSTEP_ORDERING(le, a <= b)
__LOCKSTEP_ORDERING(gt, a > b)
__LOCKSTEP_ORDERING(ge, a >= b)
// clang-format on

#undef __LOCKSTEP_MAP
#undef __LOCKSTEP_UNARY_MAP
#undef __LOCKSTEP_BINARY_MAP
#undef __LOCKSTEP_BOTH_SIGNS
#undef __LOCKSTEP_ORDERING

// LLVM finds AMD's dot product instructions by itself, but not NVIDIA's.
#if __LOCKSTEP_SM_AT_LEAST(61)
#define __LOCKSTEP_DOT_BODY(instruction, Element, Byte, shift)      \
  asm(instruction " %0, %1, %2, %0;" : "+r"(sum) : "r"(x), "r"(y)); \
  return sum
#else
#define __LOCKSTEP_DOT_BODY(instruction, Element, Byte, shift) \
  return __lockstep::dotProduct<Element, Byte>(x, unsigned(y) >> shift, sum)
#endif
#define __LOCKSTEP_DOT(name, T, First, Second, ...)                               \
  __LOCKSTEP_DEVICE T name(T x, T y, T sum) { __LOCKSTEP_DOT_BODY(__VA_ARGS__); } \
  __LOCKSTEP_DEVICE T name(First x, Second y, T sum) {                            \
    return name(__builtin_bit_cast(T, x), __builtin_bit_cast(T, y), sum);         \
  }
#define __LOCKSTEP_SUMS(letter, sign, types, Pair, Bytes)                                     \
  __LOCKSTEP_DEVICE unsigned __vsad##letter##2(unsigned x, unsigned y) {                      \
    return __lockstep::sumOfDifferences<sign short>(x, y);                                    \
  }                                                                                           \
  __LOCKSTEP_DEVICE unsigned __vsad##letter##4(unsigned x, unsigned y) {                      \
    return __lockstep::sumOfDifferences<sign char>(x, y);                                     \
  }                                                                                           \
  __LOCKSTEP_DOT(__dp4a, sign int, Bytes, Bytes, "dp4a" types, sign char, sign char, 0)       \
  __LOCKSTEP_DOT(__dp2a_lo, sign int, Pair, Bytes, "dp2a.lo" types, sign short, sign char, 0) \
  __LOCKSTEP_DOT(__dp2a_hi, sign int, Pair, Bytes, "dp2a.hi" types, sign short, sign char, 16)
__LOCKSTEP_SUMS(s, signed, ".s32.s32", short2, char4)
__LOCKSTEP_SUMS(u, unsigned, ".u32.u32", ushort2, uchar4)
#undef __LOCKSTEP_DOT_BODY
#undef __LOCKSTEP_DOT
#undef __LOCKSTEP_SUMS
