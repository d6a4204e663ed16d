// Votes, shuffles, matches and reductions among the lanes of a warp.
#pragma once

#include "target.h"

namespace __lockstep {

__LOCKSTEP_DEVICE int lowestLane(LaneMask lanes) { return __builtin_ctzg(lanes); }
__LOCKSTEP_DEVICE int countLanes(LaneMask lanes) { return __builtin_popcountg(lanes); }

// Shuffles a value of any trivially copyable type, a word at a time.
template <int (*_ShuffleWord)(LaneMask, int, int, int), class _T>
__LOCKSTEP_DEVICE _T shuffle(LaneMask mask, _T value, int operand, int width = kWarpSize) {
  int words[(sizeof(_T) + 3) / 4] = {};
  __builtin_memcpy(words, (const void*)&value, sizeof(_T));
#pragma unroll
  for (int& word : words) word = _ShuffleWord(mask, word, operand, width);
  __builtin_memcpy((void*)&value, words, sizeof(_T));
  return value;
}

#if __LOCKSTEP_SM_AT_LEAST(70)
__LOCKSTEP_DEVICE LaneMask matchAny(LaneMask mask, u32 bits) {
  return __nvvm_match_any_sync_i32(mask, bits);
}
__LOCKSTEP_DEVICE LaneMask matchAny(LaneMask mask, u64 bits) {
  return __nvvm_match_any_sync_i64(mask, bits);
}
#else
// Settles one distinct value on each trip.
template <class _Bits>
__LOCKSTEP_DEVICE LaneMask matchAny(LaneMask mask, _Bits bits) {
  LaneMask mine = 0;
  for (LaneMask rest = ballot(mask, true); rest;) {
    bool equal = bits == shuffle<shuffleIndex>(mask, bits, lowestLane(rest));
    LaneMask group = ballot(mask, equal);
    if (equal) mine = group;
    rest &= ~group;
  }
  return mine;
}
#endif

// Combines the values of the lanes in the mask, with an operation that commutes.
template <class _T, class _Combine>
__LOCKSTEP_DEVICE _T reduceLanes(LaneMask mask, _T value, _Combine combine) {
  LaneMask lanes = ballot(mask, true);
  if (lanes == kAllLanes) {
#pragma unroll
    for (int bit = kWarpSize / 2; bit > 0; bit /= 2) {
      value = combine(value, shuffle<shuffleXor>(mask, value, bit));
    }
    return value;
  }
  _T total = shuffle<shuffleIndex>(mask, value, lowestLane(lanes));
  while (lanes &= lanes - 1) {
    total = combine(total, shuffle<shuffleIndex>(mask, value, lowestLane(lanes)));
  }
  return total;
}

}  // namespace __lockstep

__LOCKSTEP_DEVICE __lockstep::LaneMask __activemask() { return __lockstep::activeLanes(); }
__LOCKSTEP_DEVICE void __syncwarp(__lockstep::LaneMask mask = __lockstep::kAllLanes) {
  __lockstep::syncLanes(mask);
}

__LOCKSTEP_DEVICE __lockstep::LaneMask __ballot_sync(__lockstep::LaneMask mask, int predicate) {
  return __lockstep::ballot(mask, predicate);
}
__LOCKSTEP_DEVICE int __any_sync(__lockstep::LaneMask mask, int predicate) {
  return __lockstep::anyLane(mask, predicate);
}
__LOCKSTEP_DEVICE int __all_sync(__lockstep::LaneMask mask, int predicate) {
  return __lockstep::allLanes(mask, predicate);
}
__LOCKSTEP_DEVICE int __uni_sync(__lockstep::LaneMask mask, int predicate) {
  return __all_sync(mask, predicate) | !__any_sync(mask, predicate);
}

// The forms without a mask are HIP's, and CUDA's before version 9. They act on the active lanes.
__LOCKSTEP_DEVICE __lockstep::LaneMask __ballot(int p) { return __ballot_sync(__activemask(), p); }
__LOCKSTEP_DEVICE int __any(int predicate) { return __any_sync(__activemask(), predicate); }
__LOCKSTEP_DEVICE int __all(int predicate) { return __all_sync(__activemask(), predicate); }

#define __LOCKSTEP_SHUFFLE(name, word, T, Operand)                                        \
  __LOCKSTEP_DEVICE T name##_sync(__lockstep::LaneMask mask, T value, Operand operand,    \
                                  int width = __lockstep::kWarpSize) {                    \
    return __lockstep::shuffle<__lockstep::word>(mask, value, operand, width);            \
  }                                                                                       \
  __LOCKSTEP_DEVICE T name(T value, Operand operand, int width = __lockstep::kWarpSize) { \
    return name##_sync(__activemask(), value, operand, width);                            \
  }

// The half and bfloat16 headers use this too.
#define __LOCKSTEP_SHUFFLES(T)                              \
  __LOCKSTEP_SHUFFLE(__shfl, shuffleIndex, T, int)          \
  __LOCKSTEP_SHUFFLE(__shfl_up, shuffleUp, T, unsigned)     \
  __LOCKSTEP_SHUFFLE(__shfl_down, shuffleDown, T, unsigned) \
  __LOCKSTEP_SHUFFLE(__shfl_xor, shuffleXor, T, int)

#define __LOCKSTEP_EXCHANGES(T, Bits)                                                           \
  __LOCKSTEP_SHUFFLES(T)                                                                        \
  __LOCKSTEP_DEVICE __lockstep::LaneMask __match_any_sync(__lockstep::LaneMask mask, T value) { \
    return __lockstep::matchAny(mask, __builtin_bit_cast(__lockstep::Bits, value));             \
  }                                                                                             \
  __LOCKSTEP_DEVICE __lockstep::LaneMask __match_all_sync(__lockstep::LaneMask mask, T value,   \
                                                          int* same) {                          \
    *same = __match_any_sync(mask, value) == __ballot_sync(mask, 1);                            \
    return *same ? mask : 0;                                                                    \
  }
__LOCKSTEP_EXCHANGES(int, u32)
__LOCKSTEP_EXCHANGES(unsigned, u32)
__LOCKSTEP_EXCHANGES(float, u32)
__LOCKSTEP_EXCHANGES(long, u64)
__LOCKSTEP_EXCHANGES(unsigned long, u64)
__LOCKSTEP_EXCHANGES(long long, u64)
__LOCKSTEP_EXCHANGES(unsigned long long, u64)
__LOCKSTEP_EXCHANGES(double, u64)
#undef __LOCKSTEP_EXCHANGES

#if __LOCKSTEP_SM_AT_LEAST(80)
#define __LOCKSTEP_REDUCE(name, T, nvvm, expression)                               \
  __LOCKSTEP_DEVICE T __reduce_##name##_sync(__lockstep::LaneMask mask, T value) { \
    return __nvvm_redux_sync_##nvvm(value, mask);                                  \
  }
#else
#define __LOCKSTEP_REDUCE(name, T, nvvm, expression)                                     \
  __LOCKSTEP_DEVICE T __reduce_##name##_sync(__lockstep::LaneMask mask, T value) {       \
    return __lockstep::reduceLanes(mask, value, [](T a, T b) { return T(expression); }); \
  }
#endif
// clang-format off
__LOCKSTEP_REDUCE(add, int, add, unsigned(a) + b)
__LOCKSTEP_REDUCE(add, unsigned, add, a + b)
__LOCKSTEP_REDUCE(min, int, min, a < b ? a : b)
__LOCKSTEP_REDUCE(min, unsigned, umin, a < b ? a : b)
__LOCKSTEP_REDUCE(max, int, max, a > b ? a : b)
__LOCKSTEP_REDUCE(max, unsigned, umax, a > b ? a : b)
__LOCKSTEP_REDUCE(and, unsigned, and, a & b)
__LOCKSTEP_REDUCE(or, unsigned, or, a | b)
__LOCKSTEP_REDUCE(xor, unsigned, xor, a ^ b)
// clang-format on
#undef __LOCKSTEP_REDUCE
