// The maths intrinsics that HIP adds to CUDA's.
#pragma once

#include "hip_runtime_api.h"

#ifdef __LOCKSTEP_SINGLE_SOURCE__

namespace __lockstep {

// The dot product of two words' elements, plus `sum`. _T gives the signedness of all three.
template <int _Bits, class _T>
__LOCKSTEP_DEVICE _T mixedDot(u32 x, u32 y, _T sum, bool saturates) {
  i64 total = sum;
#pragma unroll
  for (int above = 0; above < 32; above += _Bits) {
    total += i64(_T(x << above) >> (32 - _Bits)) * (_T(y << above) >> (32 - _Bits));
  }
  constexpr i64 kLowest = _T(-1) < 0 ? -(1ll << 31) : 0, kHighest = kLowest + ~0u;
  return _T(!saturates ? total : total < kLowest ? kLowest : total > kHighest ? kHighest : total);
}

}  // namespace __lockstep

#define __MIXED_DOT(Vector, bits, T)                                             \
  __LOCKSTEP_DEVICE T amd_mixed_dot(Vector x, Vector y, T sum, bool saturates) { \
    using namespace __lockstep;                                                  \
    return mixedDot<bits>(bitCast<u32>(x), bitCast<u32>(y), sum, saturates);     \
  }
__MIXED_DOT(short2, 16, int)
__MIXED_DOT(ushort2, 16, unsigned)
__MIXED_DOT(char4, 8, int)
__MIXED_DOT(uchar4, 8, unsigned)
__MIXED_DOT(int, 4, int)
__MIXED_DOT(unsigned, 4, unsigned)
#undef __MIXED_DOT

__LOCKSTEP_DEVICE int __fns32(unsigned mask, unsigned base, int offset) {
  return __lockstep::findSetBit(mask, base, offset);
}
__LOCKSTEP_DEVICE int __fns64(unsigned long long mask, unsigned base, int offset) {
  return __lockstep::findSetBit(mask, base, offset);
}

#endif
