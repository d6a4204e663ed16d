// wmma through PTX's instructions of that name. As templates, these functions only demand a GPU
// that has the instruction once a kernel uses them.
#pragma once

#include "fragment.h"

namespace nvcuda {
namespace wmma {

// Word is the type in which clang's built-in function sees the registers.
#define __LOCKSTEP_OPERAND(Use, m, n, k, T, Word, builtin)                                \
  template <class _Layout>                                                                \
  __LOCKSTEP_DEVICE void load_matrix_sync(fragment<Use, m, n, k, T, _Layout>& to,         \
                                          const __lockstep::MatrixElement<T>::type* from, \
                                          unsigned stride) {                              \
    builtin((Word*)to.x, (const Word*)from, stride, __is_same(_Layout, col_major));       \
  }

#define __LOCKSTEP_ACCUMULATOR(m, n, k, T, Word, load, store)                                    \
  template <class = void>                                                                        \
  __LOCKSTEP_DEVICE void load_matrix_sync(fragment<accumulator, m, n, k, T>& to, const T* from,  \
                                          unsigned stride, layout_t layout) {                    \
    if (layout == mem_row_major) return load((Word*)to.x, (const Word*)from, stride, 0);         \
    load((Word*)to.x, (const Word*)from, stride, 1);                                             \
  }                                                                                              \
  template <class = void>                                                                        \
  __LOCKSTEP_DEVICE void store_matrix_sync(T* to, const fragment<accumulator, m, n, k, T>& from, \
                                           unsigned stride, layout_t layout) {                   \
    if (layout == mem_row_major) return store((Word*)to, (Word*)from.x, stride, 0);              \
    store((Word*)to, (Word*)from.x, stride, 1);                                                  \
  }

// Only integer products can saturate.
#define __LOCKSTEP_PRODUCT(m, n, k, T, Word, D, DWord, C, CWord, builtin)                         \
  template <class _LayoutA, class _LayoutB>                                                       \
  __LOCKSTEP_DEVICE void mma_sync(                                                                \
      fragment<accumulator, m, n, k, D>& d, const fragment<matrix_a, m, n, k, T, _LayoutA>& a,    \
      const fragment<matrix_b, m, n, k, T, _LayoutB>& b,                                          \
      const fragment<accumulator, m, n, k, C>& c, bool saturate = false) {                        \
    constexpr int kLayouts = 2 * __is_same(_LayoutA, col_major) + __is_same(_LayoutB, col_major); \
    auto *first = (const Word*)a.x, *second = (const Word*)b.x;                                   \
    if (!saturate) return builtin((DWord*)d.x, first, second, (const CWord*)c.x, kLayouts, 0);    \
    builtin((DWord*)d.x, first, second, (const CWord*)c.x, kLayouts, __is_same(D, int));          \
  }

#define __LOCKSTEP_OPERANDS(m, n, k, T, Word, prefix, suffix)           \
  __LOCKSTEP_OPERAND(matrix_a, m, n, k, T, Word, prefix##_ld_a##suffix) \
  __LOCKSTEP_OPERAND(matrix_b, m, n, k, T, Word, prefix##_ld_b##suffix)

#define __LOCKSTEP_SHAPE(m, n, shape)                                                              \
  __LOCKSTEP_OPERANDS(m, n, 16, __half, int, __hmma_##shape, )                                     \
  __LOCKSTEP_OPERANDS(m, n, 16, __nv_bfloat16, int, __mma_bf16_##shape, )                          \
  __LOCKSTEP_OPERANDS(m, n, 16, signed char, int, __imma_##shape, _s8)                             \
  __LOCKSTEP_OPERANDS(m, n, 16, unsigned char, int, __imma_##shape, _u8)                           \
  __LOCKSTEP_ACCUMULATOR(m, n, 16, __half, int, __hmma_##shape##_ld_c_f16,                         \
                         __hmma_##shape##_st_c_f16)                                                \
  __LOCKSTEP_ACCUMULATOR(m, n, 16, float, float, __hmma_##shape##_ld_c_f32,                        \
                         __hmma_##shape##_st_c_f32)                                                \
  __LOCKSTEP_ACCUMULATOR(m, n, 16, int, int, __imma_##shape##_ld_c, __imma_##shape##_st_c_i32)     \
  __LOCKSTEP_PRODUCT(m, n, 16, __half, int, __half, int, __half, int, __hmma_##shape##_mma_f16f16) \
  __LOCKSTEP_PRODUCT(m, n, 16, __half, int, __half, int, float, float,                             \
                     __hmma_##shape##_mma_f16f32)                                                  \
  __LOCKSTEP_PRODUCT(m, n, 16, __half, int, float, float, __half, int,                             \
                     __hmma_##shape##_mma_f32f16)                                                  \
  __LOCKSTEP_PRODUCT(m, n, 16, __half, int, float, float, float, float,                            \
                     __hmma_##shape##_mma_f32f32)                                                  \
  __LOCKSTEP_PRODUCT(m, n, 16, __nv_bfloat16, int, float, float, float, float,                     \
                     __mma_bf16_##shape##_mma_f32)                                                 \
  __LOCKSTEP_PRODUCT(m, n, 16, signed char, int, int, int, int, int, __imma_##shape##_mma_s8)      \
  __LOCKSTEP_PRODUCT(m, n, 16, unsigned char, int, int, int, int, int, __imma_##shape##_mma_u8)

__LOCKSTEP_SHAPE(16, 16, m16n16k16)
__LOCKSTEP_SHAPE(32, 8, m32n8k16)
__LOCKSTEP_SHAPE(8, 32, m8n32k16)

__LOCKSTEP_OPERANDS(16, 16, 8, precision::tf32, int, __mma_tf32_m16n16k8, )
__LOCKSTEP_ACCUMULATOR(16, 16, 8, float, float, __mma_tf32_m16n16k8_ld_c, __mma_m16n16k8_st_c_f32)
__LOCKSTEP_PRODUCT(16, 16, 8, precision::tf32, int, float, float, float, float,
                   __mma_tf32_m16n16k8_mma_f32)

__LOCKSTEP_OPERANDS(8, 8, 4, double, double, __dmma_m8n8k4, )
__LOCKSTEP_ACCUMULATOR(8, 8, 4, double, double, __dmma_m8n8k4_ld_c, __dmma_m8n8k4_st_c_f64)
__LOCKSTEP_PRODUCT(8, 8, 4, double, double, double, double, double, double, __dmma_m8n8k4_mma_f64)

// Elements narrower than a byte: A is by rows and B by columns, and strides count elements.
#define __LOCKSTEP_NARROW(k, T, prefix)                                                         \
  template <class = void>                                                                       \
  __LOCKSTEP_DEVICE void load_matrix_sync(                                                      \
      fragment<matrix_a, 8, 8, k, experimental::precision::T, row_major>& to, const void* from, \
      unsigned stride) {                                                                        \
    prefix##_ld_a_##T((int*)to.x, (const int*)from, stride, 0);                                 \
  }                                                                                             \
  template <class = void>                                                                       \
  __LOCKSTEP_DEVICE void load_matrix_sync(                                                      \
      fragment<matrix_b, 8, 8, k, experimental::precision::T, col_major>& to, const void* from, \
      unsigned stride) {                                                                        \
    prefix##_ld_b_##T((int*)to.x, (const int*)from, stride, 1);                                 \
  }

#define __LOCKSTEP_NIBBLES(T)                                                                      \
  __LOCKSTEP_NARROW(32, T, __imma_m8n8k32)                                                         \
  template <class = void>                                                                          \
  __LOCKSTEP_DEVICE void mma_sync(                                                                 \
      fragment<accumulator, 8, 8, 32, int>& d,                                                     \
      const fragment<matrix_a, 8, 8, 32, experimental::precision::T, row_major>& a,                \
      const fragment<matrix_b, 8, 8, 32, experimental::precision::T, col_major>& b,                \
      const fragment<accumulator, 8, 8, 32, int>& c, bool saturate = false) {                      \
    if (saturate) return __imma_m8n8k32_mma_##T(d.x, (const int*)a.x, (const int*)b.x, c.x, 1, 1); \
    __imma_m8n8k32_mma_##T(d.x, (const int*)a.x, (const int*)b.x, c.x, 1, 0);                      \
  }

__LOCKSTEP_NIBBLES(s4)
__LOCKSTEP_NIBBLES(u4)
__LOCKSTEP_ACCUMULATOR(8, 8, 32, int, int, __imma_m8n8k32_ld_c, __imma_m8n8k32_st_c_i32)

__LOCKSTEP_NARROW(128, b1, __bmma_m8n8k128)
__LOCKSTEP_ACCUMULATOR(8, 8, 128, int, int, __bmma_m8n8k128_ld_c, __bmma_m8n8k128_st_c_i32)

template <class = void>
__LOCKSTEP_DEVICE void bmma_sync(
    fragment<accumulator, 8, 8, 128, int>& d,
    const fragment<matrix_a, 8, 8, 128, experimental::precision::b1, row_major>& a,
    const fragment<matrix_b, 8, 8, 128, experimental::precision::b1, col_major>& b,
    const fragment<accumulator, 8, 8, 128, int>& c,
    experimental::bmmaBitOp operation = experimental::bmmaBitOpXOR,
    experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
#if __LOCKSTEP_SM_AT_LEAST(80)
  if (operation == experimental::bmmaBitOpAND)
    return __bmma_m8n8k128_mma_and_popc_b1(d.x, (const int*)a.x, (const int*)b.x, c.x, 1);
#endif
  if (operation != experimental::bmmaBitOpXOR) __trap();
  __bmma_m8n8k128_mma_xor_popc_b1(d.x, (const int*)a.x, (const int*)b.x, c.x, 1);
}

#undef __LOCKSTEP_NARROW
#undef __LOCKSTEP_NIBBLES
#undef __LOCKSTEP_OPERAND
#undef __LOCKSTEP_OPERANDS
#undef __LOCKSTEP_ACCUMULATOR
#undef __LOCKSTEP_PRODUCT
#undef __LOCKSTEP_SHAPE

}  // namespace wmma
}  // namespace nvcuda
