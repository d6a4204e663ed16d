// Integer intrinsics.
#pragma once

#include "target.h"

__LOCKSTEP_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__LOCKSTEP_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__LOCKSTEP_DEVICE int __clz(int x) { return __builtin_clzg(unsigned(x), 32); }
__LOCKSTEP_DEVICE int __clzll(long long x) { return __builtin_clzg(__lockstep::u64(x), 64); }
__LOCKSTEP_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__LOCKSTEP_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__LOCKSTEP_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__LOCKSTEP_DEVICE unsigned long long __brevll(unsigned long long x) {
  return __builtin_bitreverse64(x);
}
__LOCKSTEP_DEVICE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  return __lockstep::permuteBytes(low, high, selectors);
}

__LOCKSTEP_HOST_DEVICE unsigned short __nv_bswap16(unsigned short x) {
  return __builtin_bswap16(x);
}
__LOCKSTEP_HOST_DEVICE unsigned __nv_bswap32(unsigned x) { return __builtin_bswap32(x); }
__LOCKSTEP_HOST_DEVICE unsigned long long __nv_bswap64(unsigned long long x) {
  return __builtin_bswap64(x);
}

namespace __lockstep {
// The position of the offset-th set bit from base, upward or downward; all ones if there is none.
template <class _Mask>
__LOCKSTEP_DEVICE u32 findSetBit(_Mask mask, u32 base, int offset) {
  if (offset == 0) return mask >> base & 1 ? base : ~0u;
  int step = offset > 0 ? 1 : -1;
  for (u32 bit = base; bit < 8 * sizeof mask; bit += step) {
    if (mask >> bit & 1 && (offset -= step) == 0) return bit;
  }
  return ~0u;
}
}  // namespace __lockstep

__LOCKSTEP_DEVICE unsigned __fns(unsigned mask, unsigned base, int offset) {
  return __lockstep::findSetBit(mask, base, offset);
}

__LOCKSTEP_DEVICE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshl(high, low, shift);
}
__LOCKSTEP_DEVICE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift) {
  return __builtin_elementwise_fshr(high, low, shift);
}
__LOCKSTEP_DEVICE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_l(low, high, shift) : low;
}
__LOCKSTEP_DEVICE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift) {
  return shift < 32 ? __funnelshift_r(low, high, shift) : high;
}

__LOCKSTEP_DEVICE int __mul24(int x, int y) {
  return unsigned(int(unsigned(x) << 8) >> 8) * unsigned(int(unsigned(y) << 8) >> 8);
}
__LOCKSTEP_DEVICE unsigned __umul24(unsigned x, unsigned y) {
  return (x & 0xffffff) * (y & 0xffffff);
}
__LOCKSTEP_DEVICE int __mulhi(int x, int y) { return __lockstep::i64(x) * y >> 32; }
__LOCKSTEP_DEVICE unsigned __umulhi(unsigned x, unsigned y) { return __lockstep::u64(x) * y >> 32; }
__LOCKSTEP_DEVICE long long __mul64hi(long long x, long long y) { return __int128_t(x) * y >> 64; }
__LOCKSTEP_DEVICE unsigned long long __umul64hi(unsigned long long x, unsigned long long y) {
  return __uint128_t(x) * y >> 64;
}

__LOCKSTEP_DEVICE int __hadd(int x, int y) { return (x & y) + ((x ^ y) >> 1); }
__LOCKSTEP_DEVICE int __rhadd(int x, int y) { return (x | y) - ((x ^ y) >> 1); }
__LOCKSTEP_DEVICE unsigned __uhadd(unsigned x, unsigned y) { return (x & y) + ((x ^ y) >> 1); }
__LOCKSTEP_DEVICE unsigned __urhadd(unsigned x, unsigned y) { return (x | y) - ((x ^ y) >> 1); }
__LOCKSTEP_DEVICE unsigned __sad(int x, int y, unsigned sum) {
  return sum + (x > y ? unsigned(x) - y : unsigned(y) - x);
}
__LOCKSTEP_DEVICE unsigned __usad(unsigned x, unsigned y, unsigned sum) {
  return sum + (x > y ? x - y : y - x);
}
