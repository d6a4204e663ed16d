// wmma on AMD. A lane holds a whole row of A and a whole column of B, repeating across the warp,
// and the accumulator is dealt out to the lanes in row-major order. For 16x16x16 in wave32 that is
// the layout of gfx11's v_wmma. Other shapes and chips, and wave64, multiply with shuffles.
#pragma once

#include "fragment.h"

namespace __lockstep {

// The type in which an element is multiplied and summed.
__LOCKSTEP_DEVICE float summand(__half x) { return floatOf(x); }
__LOCKSTEP_DEVICE float summand(__nv_bfloat16 x) { return floatOf(x); }
__LOCKSTEP_DEVICE float summand(float x) { return x; }
__LOCKSTEP_DEVICE double summand(double x) { return x; }
__LOCKSTEP_DEVICE i64 summand(int x) { return x; }

// tf32 operands ignore their low bits.
template <class _T>
__LOCKSTEP_DEVICE auto factor(_T x) {
  return summand(x);
}
__LOCKSTEP_DEVICE float factor(float x) { return bitCast<float>(bitCast<u32>(x) & ~0x1fffu); }

template <class _T>
__LOCKSTEP_DEVICE void setSum(_T& to, _T sum, bool) {
  to = sum;
}
__LOCKSTEP_DEVICE void setSum(__half& to, float sum, bool) { to = __float2half(sum); }
__LOCKSTEP_DEVICE void setSum(int& to, i64 sum, bool saturate) {
  to = int(saturate ? max(min(sum, i64(INT_MAX)), i64(INT_MIN)) : sum);
}

template <int _N>
__LOCKSTEP_DEVICE size_t accumulatorOffset(int element, u32 stride, nvcuda::wmma::layout_t layout) {
  size_t index = element * kWarpSize + laneIndex(), row = index / _N, column = index % _N;
  return layout == nvcuda::wmma::mem_row_major ? row * stride + column : column * stride + row;
}

// sums += a * b. Returns false where no instruction fits.
template <class _Sum, int _Count, class _T, int _K>
__LOCKSTEP_DEVICE bool multiplyInHardware(_Sum (&)[_Count], const _T (&)[_K], const _T (&)[_K]) {
  return false;
}

#if __LOCKSTEP_WAVE_SIZE__ != 64 && defined(__GFX11__)

template <class _T, int _Count>
using Vector __attribute__((ext_vector_type(_Count))) = _T;

#define __LOCKSTEP_FLOAT_PRODUCT(T, Element, builtin)                                             \
  __LOCKSTEP_DEVICE bool multiplyInHardware(float (&sums)[8], const T(&a)[16], const T(&b)[16]) { \
    using Operand = Vector<Element, 16>;                                                          \
    auto d = builtin(bitCast<Operand>(a), bitCast<Operand>(b), bitCast<Vector<float, 8>>(sums));  \
    __builtin_memcpy(sums, &d, sizeof d);                                                         \
    return true;                                                                                  \
  }
__LOCKSTEP_FLOAT_PRODUCT(__half, _Float16, __builtin_amdgcn_wmma_f32_16x16x16_f16_w32)
__LOCKSTEP_FLOAT_PRODUCT(__nv_bfloat16, short, __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32)
#undef __LOCKSTEP_FLOAT_PRODUCT

#define __LOCKSTEP_BYTE_PRODUCT(T, isSigned)                                                    \
  __LOCKSTEP_DEVICE bool multiplyInHardware(i64(&sums)[8], const T(&a)[16], const T(&b)[16]) {  \
    using Operand = Vector<int, 4>;                                                             \
    auto d = __builtin_amdgcn_wmma_i32_16x16x16_iu8_w32(                                        \
        isSigned, bitCast<Operand>(a), isSigned, bitCast<Operand>(b), Vector<int, 8>{}, false); \
    for (int i = 0; i < 8; ++i) sums[i] += d[i];                                                \
    return true;                                                                                \
  }
__LOCKSTEP_BYTE_PRODUCT(signed char, true)
__LOCKSTEP_BYTE_PRODUCT(unsigned char, false)
#undef __LOCKSTEP_BYTE_PRODUCT

#endif

}  // namespace __lockstep

namespace nvcuda {
namespace wmma {

template <class _Use, int _M, int _N, int _K, class _T, class _Layout>
__LOCKSTEP_DEVICE void load_matrix_sync(fragment<_Use, _M, _N, _K, _T, _Layout>& to,
                                        const typename __lockstep::MatrixElement<_T>::type* from,
                                        unsigned stride) {
  static_assert(!__is_same(_Use, accumulator), "loading an accumulator needs a layout");
  constexpr bool kIsA = __is_same(_Use, matrix_a),
                 kAdjacent = kIsA == __is_same(_Layout, row_major);
  size_t line = __lockstep::laneIndex() % (kIsA ? _M : _N);
#pragma unroll
  for (size_t k = 0; k < _K; ++k) to.x[k] = from[kAdjacent ? line * stride + k : k * stride + line];
}

template <int _M, int _N, int _K, class _T>
__LOCKSTEP_DEVICE void load_matrix_sync(fragment<accumulator, _M, _N, _K, _T>& to, const _T* from,
                                        unsigned stride, layout_t layout) {
#pragma unroll
  for (int i = 0; i < to.num_elements; ++i)
    to.x[i] = from[__lockstep::accumulatorOffset<_N>(i, stride, layout)];
}

template <int _M, int _N, int _K, class _T>
__LOCKSTEP_DEVICE void store_matrix_sync(_T* to, const fragment<accumulator, _M, _N, _K, _T>& from,
                                         unsigned stride, layout_t layout) {
#pragma unroll
  for (int i = 0; i < from.num_elements; ++i)
    to[__lockstep::accumulatorOffset<_N>(i, stride, layout)] = from.x[i];
  __syncwarp();
}

template <int _M, int _N, int _K, class _D, class _T, class _LayoutA, class _LayoutB, class _C>
__LOCKSTEP_DEVICE void mma_sync(fragment<accumulator, _M, _N, _K, _D>& d,
                                const fragment<matrix_a, _M, _N, _K, _T, _LayoutA>& a,
                                const fragment<matrix_b, _M, _N, _K, _T, _LayoutB>& b,
                                const fragment<accumulator, _M, _N, _K, _C>& c,
                                bool saturate = false) {
  using namespace __lockstep;
  constexpr int kCount = _M * _N / kWarpSize;
  decltype(summand(c.x[0])) sums[kCount];
#pragma unroll
  for (int i = 0; i < kCount; ++i) sums[i] = summand(c.x[i]);

  if (_M != _N || !multiplyInHardware(sums, a.x, b.x)) {
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      auto row = shuffle<shuffleIndex>(kAllLanes, a, (i * kWarpSize + laneIndex()) / _N);
#pragma unroll
      for (int k = 0; k < _K; ++k) sums[i] += factor(row.x[k]) * factor(b.x[k]);
    }
  }
#pragma unroll
  for (int i = 0; i < kCount; ++i) setSum(d.x[i], sums[i], saturate);
}

}  // namespace wmma
}  // namespace nvcuda
